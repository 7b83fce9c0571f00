from grammarc.cli.app import main

main()
