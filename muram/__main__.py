from muram.cli import main

main()
