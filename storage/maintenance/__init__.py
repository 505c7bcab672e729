"""Work on a database as a whole: migrating, checking, cleaning and copying it."""
