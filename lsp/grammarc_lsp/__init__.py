"""The language server: the only code that knows LSP. Its features are in grammarc.ide."""
