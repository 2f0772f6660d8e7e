from smelt.cli import main

main()
