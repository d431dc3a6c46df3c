from scorecard.cli.main import main

main()
