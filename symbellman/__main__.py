"""`python -m symbellman`."""

from symbellman.cli.main import main

raise SystemExit(main())
