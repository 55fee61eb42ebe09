#!/bin/sh
# embed.sh NAME FILE...: the files as a C array of lines, ended by NULL. One string would be longer
# than C promises to take. A question mark is escaped, as two of them may begin a trigraph.
set -e
echo "static const char *const $1[] = {"
shift
sed -e 's/^ *//' -e '/^$/d' -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n",/' "$@"
echo 'NULL};'
