ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(srcdir)/lib
AM_CFLAGS = $(STW_CFLAGS) $(STW_WARNINGS)

# The fragments add to these.
BATS_FILES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE dev docs .ci .clang-format .clang-tidy .shellcheckrc
# By a pattern, or what was built in examples/ would go too.
EXTRA_DIST += $(srcdir)/examples/*.*
SUITES =
TESTS =
check_LTLIBRARIES =
check_PROGRAMS =
dist_man_MANS =
noinst_PROGRAMS =

# Tests and benchmarks use a copy installed here, as users would.
STAGE = $(abs_builddir)/stage
STAGE_ENVIRONMENT = \
	export STAGE='$(STAGE)' STAGE_PREFIX='$(STAGE)$(prefix)' STAGE_LIBDIR='$(STAGE)$(libdir)' \
		STAGE_MANDIR='$(STAGE)$(mandir)' SOURCE_DIR='$(abs_srcdir)' BUILD_DIR='$(abs_builddir)' \
		PATH='$(STAGE)$(bindir)':"$$PATH" LD_LIBRARY_PATH='$(STAGE)$(libdir)' \
		PKG_CONFIG_PATH='$(STAGE)$(pkgconfigdir)' PKG_CONFIG_SYSROOT_DIR='$(STAGE)' \
		CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';

stage: all
	$(AM_V_GEN)rm -rf stage && $(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(STAGE)' >stage.log 2>&1 \
		|| { cat stage.log; exit 1; }

clean-local:
	rm -rf stage stage.log

.PHONY: stage

include lib/local.am
include bin/local.am
include completion/local.am
include man/local.am
include tests/local.am
include bench/local.am
