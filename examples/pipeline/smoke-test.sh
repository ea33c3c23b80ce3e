#!/bin/sh
# Stands in for a real check of the release. Create the file "broken" to see a rollback.
test ! -e broken
