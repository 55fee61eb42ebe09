# STW_LIBDW: whether to build --functions. It needs the headers of libdw, which it loads at run time.
AC_DEFUN([STW_LIBDW], [
  AC_ARG_WITH([libdw], [AS_HELP_STRING([--with-libdw],
    [build --functions, with elfutils' libdw @<:@default=auto@:>@])], [], [with_libdw=auto])
  AC_CHECK_SIZEOF([void *])
  AS_CASE([$host_cpu/$stw_os/$ac_cv_sizeof_void_p],
    [x86_64/linux/8], [stw_linux_x86_64=yes], [stw_linux_x86_64=no])
  stw_libdw=no
  AS_IF([test "$with_libdw" != no && test $stw_linux_x86_64 = yes],
    [AC_CHECK_HEADER([elfutils/libdwelf.h],
      [AC_CHECK_LIB([dw], [dwelf_elf_gnu_build_id], [stw_libdw=yes])])])
  AS_IF([test "$with_libdw" = yes && test $stw_libdw = no],
    [AC_MSG_ERROR([--with-libdw needs Linux on x86-64, and libdw with its headers])])
  AM_CONDITIONAL([LINUX_X86_64], [test $stw_linux_x86_64 = yes])
  AM_CONDITIONAL([HAVE_LIBDW], [test $stw_libdw = yes])
  STW_SUMMARY([--functions], [$stw_libdw (needs Linux on x86-64, and libdw)])
])
