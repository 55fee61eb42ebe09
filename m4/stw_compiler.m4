# STW_SUMMARY(LABEL, VALUE): a line of the summary that configure ends with.
AC_DEFUN([STW_SUMMARY], [stw_summary="$stw_summary
  $1: $2"])

# STW_TRY_FLAG(VARIABLE, FLAG): adds the flag if a program builds with it.
AC_DEFUN([STW_TRY_FLAG], [
  AC_MSG_CHECKING([whether $CC takes $2])
  stw_saved=$CFLAGS
  CFLAGS="$CFLAGS -Werror $2"
  AC_LINK_IFELSE([AC_LANG_SOURCE([[int main(void) { return 0; }]])],
    [stw_works=yes; $1="[$]$1 $2"], [stw_works=no])
  CFLAGS=$stw_saved
  AC_MSG_RESULT([$stw_works])
])

AC_DEFUN([STW_COMPILER], [
  STW_CFLAGS="-std=c11 -fvisibility=hidden"
  STW_WARNINGS="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla"
  STW_WARNINGS="$STW_WARNINGS -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings"
  STW_WARNINGS="$STW_WARNINGS -Wno-overlength-strings"
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
  AS_IF([test "$enable_werror" = yes], [STW_WARNINGS="$STW_WARNINGS -Werror"])
  # Integer constants are declared in enums, and Clang 18 would warn of arithmetic on them.
  AC_CHECK_DECL([__clang__], [
    STW_TRY_FLAG([STW_WARNINGS], [-Wno-enum-float-conversion -Wno-enum-enum-conversion])])
  STW_TRY_FLAG([STW_CFLAGS], [-fno-plt])
  # Neighbouring stores joined into one vector store slow the loads that follow in the hot path.
  STW_TRY_FLAG([STW_CFLAGS], [-fno-tree-slp-vectorize])
  STW_TRY_FLAG([STW_CFLAGS], [-fno-semantic-interposition])

  # A thread that ends after dlclose still calls into the library.
  STW_TRY_FLAG([STW_LIBRARY_LDFLAGS], [-Wl,-z,nodelete])
  echo 'V { global: main; local: *; };' > conftest.map
  STW_TRY_FLAG([stw_unused], [-Wl,--version-script=conftest.map])
  rm -f conftest.map
  AM_CONDITIONAL([HAVE_VERSION_SCRIPT], [test "$stw_works" = yes])

  AC_SUBST([STW_CFLAGS])
  AC_SUBST([STW_WARNINGS])
  AC_SUBST([STW_LIBRARY_LDFLAGS])
])
