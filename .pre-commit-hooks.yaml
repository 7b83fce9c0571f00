- id: grammarc-check
  name: grammarc check
  description: Report every mistake in .grm files.
  entry: grammarc check
  language: python
  files: \.grm$
  require_serial: true  # so that a file which several import is reported once
- id: grammarc-fmt
  name: grammarc fmt
  description: Format .grm files in place.
  entry: grammarc fmt
  language: python
  files: \.grm$
