# STW_TRY_COUNTER(NAME, HEADER, CONDITION): takes this counter if the target meets the condition
# and the back end's header builds.
AC_DEFUN([STW_TRY_COUNTER], [
  AS_IF([test $stw_counter = none && { test "$with_clock" = auto || test "$with_clock" = $1; }], [
    AC_MSG_CHECKING([for the $1 clock ($2)])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[
        #if !($3)
        #error another CPU
        #endif
        #include "$srcdir/lib/clock/$2.h"
      ]], [[return stw_counter_read() == 0;]])],
      [stw_counter=$1; stw_counter_header=$2; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
  ])
])

# STW_CLOCK: picks the CPU's counter, if there is one, to stand beside the system clock.
AC_DEFUN([STW_CLOCK], [
  AC_REQUIRE([STW_OS])
  AC_ARG_WITH([clock],
    [AS_HELP_STRING([--with-clock=NAME],
      [rdtsc (x86), timebase (PowerPC), cntvct (Arm), posix or windows @<:@auto@:>@])],
    [], [with_clock=auto])
  AS_CASE([$with_clock],
    [yes], [with_clock=auto],
    [x86|tsc], [with_clock=rdtsc],
    [powerpc|ppc], [with_clock=timebase],
    [arm], [with_clock=cntvct],
    [auto|rdtsc|timebase|cntvct|posix|windows], [],
    [AC_MSG_ERROR([--with-clock takes auto, rdtsc, timebase, cntvct, posix or windows])])
  AS_IF([test $stw_os = windows], [stw_system_clock=windows], [stw_system_clock=posix])

  stw_counter=none
  stw_counter_header=none
  # Windows does not say whether it trusts the counter, and its own clock reads it where it does.
  AS_IF([test $stw_os != windows || test "$with_clock" != auto], [
    STW_TRY_COUNTER([rdtsc], [x86], [defined __x86_64__ || defined __i386__])
    STW_TRY_COUNTER([timebase], [powerpc64], [defined __powerpc64__])
    STW_TRY_COUNTER([timebase], [powerpc32], [defined __powerpc__ && !defined __powerpc64__])
    STW_TRY_COUNTER([cntvct], [arm], [defined __aarch64__])
  ])
  AS_CASE([$with_clock], [auto|$stw_counter|$stw_system_clock], [],
    [AC_MSG_ERROR([the $with_clock clock is not available on $host])])

  AC_DEFINE_UNQUOTED([STW_COUNTER_HEADER], ["clock/$stw_counter_header.h"], [The CPU's counter.])
  AM_CONDITIONAL([COUNTER_X86], [test $stw_counter = rdtsc])
  AM_CONDITIONAL([COUNTER_POWERPC], [test $stw_counter = timebase])
  AM_CONDITIONAL([COUNTER_ARM], [test $stw_counter = cntvct])
  AM_CONDITIONAL([COUNTER_NONE], [test $stw_counter = none])
  AS_IF([test $stw_counter = none], [STW_SUMMARY([clock], [$stw_system_clock])],
    [STW_SUMMARY([clock], [$stw_counter ($stw_counter_header), or $stw_system_clock where it cannot be trusted])])
])
