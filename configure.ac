AC_PREREQ([2.69])
AC_INIT([stepwatch], [0.2.0])
AC_CONFIG_SRCDIR([lib/stepwatch.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST

AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Werror dist-xz tar-ustar])
AM_SILENT_RULES([yes])

AC_USE_SYSTEM_EXTENSIONS
AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AC_PROG_LN_S
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([win32-dll])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

STW_COMPILER
STW_OS
STW_CLOCK
STW_GPU
STW_MPI
STW_LIBDW
STW_INSTALL_DIRS

# For the command alone: the library needs only the C library.
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
LT_LIB_M

PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AC_PATH_PROG([BATS], [bats])
AM_CONDITIONAL([HAVE_BATS], [test -n "$BATS"])
STW_SUMMARY([library tests], [$have_check (need Check)])
STW_SUMMARY([command tests], [${BATS:-no} (need bats)])

AC_CONFIG_FILES([Makefile stepwatch.pc:lib/stepwatch.pc.in])
AC_OUTPUT

AC_MSG_RESULT([
$PACKAGE_STRING
  prefix: $prefix$stw_summary
])
