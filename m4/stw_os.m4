# STW_OS: sets stw_os to linux, posix or windows.
AC_DEFUN([STW_OS], [
  AC_ARG_ENABLE([linux],
    [AS_HELP_STRING([--disable-linux], [use only POSIX features, as on macOS and the BSDs])])
  stw_maxrss_unit=1024
  AS_CASE([$host_os/$enable_linux],
    [mingw*], [stw_os=windows],
    [linux*/no], [stw_os=posix],
    [linux*], [stw_os=linux],
    [*/yes], [AC_MSG_ERROR([--enable-linux was given, but the host is $host_os])],
    [darwin*], [
      stw_os=posix stw_maxrss_unit=1
      AC_DEFINE([st_mtim], [st_mtimespec], [The name that macOS has for it.])],
    [stw_os=posix])

  stw_saved=$LIBS
  LIBS=
  AS_IF([test $stw_os = windows], [
    AC_CHECK_TOOL([WINDRES], [windres])
    AS_IF([test -z "$WINDRES"], [AC_MSG_ERROR([windres is missing])])
    # MinGW's isnan() sets it off for every double.
    STW_WARNINGS="$STW_WARNINGS -Wno-float-conversion"
    # Or the DLL would need one of GCC's beside it.
    STW_LIBRARY_LDFLAGS="$STW_LIBRARY_LDFLAGS -Wc,-static-libgcc"
  ], [
    AC_SEARCH_LIBS([pthread_key_create], [pthread], [], [AC_MSG_ERROR([POSIX threads are missing])])
    AC_SEARCH_LIBS([clock_gettime], [rt], [], [AC_MSG_ERROR([clock_gettime is missing])])
  ])
  AC_SUBST([STW_SYSTEM_LIBS], [$LIBS])
  LIBS="$stw_saved $LIBS"

  # By the compiler's target, so that the files of either system can be linted in one build.
  AH_VERBATIM([STW_OS_HEADER], [/* The types behind os.h. */
#ifdef _WIN32
# define STW_OS_HEADER "os/windows.h"
#else
# define STW_OS_HEADER "os/posix.h"
#endif

/* MinGW has a printf of its own for C99, which GCC must be told of. */
#if defined __MINGW32__ && !defined __clang__
# define STW_PRINTF_DIALECT gnu_printf
#else
# define STW_PRINTF_DIALECT printf
#endif])
  AC_DEFINE_UNQUOTED([STW_MAXRSS_UNIT], [$stw_maxrss_unit], [The bytes in one of ru_maxrss.])
  AM_CONDITIONAL([OS_LINUX], [test $stw_os = linux])
  AM_CONDITIONAL([OS_GENERIC], [test $stw_os = posix])
  AM_CONDITIONAL([OS_WINDOWS], [test $stw_os = windows])
  STW_SUMMARY([system], [$stw_os])
])
