ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/lib
AM_CFLAGS = $(STW_CFLAGS) $(STW_WARNINGS)

# The fragments add to these.
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE
EXTRA_PROGRAMS =
TESTS =
check_LTLIBRARIES =
check_PROGRAMS =
dist_man_MANS =
noinst_PROGRAMS =

include lib/local.am
include bin/local.am
