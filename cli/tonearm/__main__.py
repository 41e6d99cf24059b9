from tonearm.main import main

main()
