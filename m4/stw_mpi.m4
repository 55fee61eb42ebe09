# STW_MPI: whether to build the module behind --mpi. It needs no MPI, but relies on the loader of the
# GNU C library, and on each argument of an MPI function fitting a word.
AC_DEFUN([STW_MPI], [
  AC_CHECK_SIZEOF([void *])
  AS_CASE([$host/$stw_os/$ac_cv_sizeof_void_p/$enable_shared],
    [mips*], [stw_mpi=no],
    [*/linux/8/yes], [AC_CHECK_FUNC([gnu_get_libc_version], [stw_mpi=yes], [stw_mpi=no])],
    [stw_mpi=no])
  AM_CONDITIONAL([BUILD_MPI_MODULE], [test $stw_mpi = yes])
  STW_SUMMARY([MPI module], [$stw_mpi (needs 64-bit Linux, glibc and shared libraries)])
])
