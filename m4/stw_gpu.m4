# STW_GPU: the drivers are loaded at run time, so the CUDA Toolkit and the OpenCL headers serve only
# to check our declarations, and to build examples and tests.
AC_DEFUN([STW_GPU], [
  stw_saved=$LIBS
  LIBS=
  AS_IF([test $stw_os != windows],
    [AC_SEARCH_LIBS([dlopen], [dl], [], [AC_MSG_ERROR([dlopen is missing])])])
  STW_SYSTEM_LIBS="$STW_SYSTEM_LIBS $LIBS"
  LIBS="$stw_saved $LIBS"

  AS_CASE([$host_os],
    [mingw*], [stw_cuda=nvcuda.dll stw_opencl=OpenCL.dll stw_own=libstepwatch-0.dll],
    [darwin*], [stw_cuda=libcuda.dylib stw_own=libstepwatch.0.dylib
      stw_opencl=/System/Library/Frameworks/OpenCL.framework/OpenCL],
    [stw_cuda=libcuda.so.1 stw_opencl=libOpenCL.so.1 stw_own=libstepwatch.so.0])
  AC_DEFINE_UNQUOTED([STW_CUDA_LIBRARY], ["$stw_cuda"], [The CUDA driver.])
  AC_DEFINE_UNQUOTED([STW_OPENCL_LIBRARY], ["$stw_opencl"], [The OpenCL loader.])
  AC_DEFINE_UNQUOTED([STW_OWN_LIBRARY], ["$stw_own"], [The shared libstepwatch.])

  STW_DEFINE_DIRECTORY([STW_BINDIR], [$bindir], [Where the command is installed.])
  STW_DEFINE_DIRECTORY([STW_MODULEDIR], [$libdir/$PACKAGE], [Where the module is installed.])

  STW_CUDA
  STW_OPENCL

  AC_CHECK_FUNC([dl_iterate_phdr])
  AM_CONDITIONAL([HAVE_ELF_NOTES], [test "$ac_cv_func_dl_iterate_phdr" = yes])
  AS_IF([test $stw_os = windows], [stw_module=no], [stw_module=$enable_shared])
  AM_CONDITIONAL([BUILD_MODULE], [test "$stw_module" = yes])
  STW_SUMMARY([NVTX, Kokkos and GPU modules], [$stw_module (needs POSIX and shared libraries)])
])

AC_DEFUN([STW_CUDA], [
  AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
    [build the CUDA example and checks with this toolkit @<:@default=auto@:>@])],
    [], [with_cuda=auto])
  AS_CASE([$with_cuda/$cross_compiling],
    [no/*|auto/yes], [NVCC=],
    [yes/*|auto/*], [AC_PATH_PROG([NVCC], [nvcc], [],
      [${CUDA_HOME:+$CUDA_HOME/bin$PATH_SEPARATOR}$PATH$PATH_SEPARATOR/usr/local/cuda/bin])],
    [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])

  CUDA_INCLUDE=
  AS_IF([test -n "$NVCC"], [
    # nvcc may be a link or a wrapper, so ask it where its headers are.
    AC_MSG_CHECKING([for the headers of $NVCC])
    echo '#include <cuda.h>' > conftest.cu
    CUDA_INCLUDE=`"$NVCC" -M conftest.cu 2>&AS_MESSAGE_LOG_FD |
      sed -n 's|^ *\(/.*\)/cuda\.h\( .\)*$|\1|p' | sed 1q`
    rm -f conftest.cu
    AC_MSG_RESULT([${CUDA_INCLUDE:-none}])
  ])
  AS_IF([test -z "$CUDA_INCLUDE"], [
    NVCC=
    AS_CASE([$with_cuda], [no|auto], [],
      [AC_MSG_ERROR([--with-cuda was given, but no working nvcc was found])])
  ])

  # Not so with another C library or word size, or a sanitizer.
  nvcc_links=no
  AS_CASE([$cross_compiling,$NVCC,$CFLAGS], [yes,*|no,,*|*-fsanitize=*], [], [
    AC_MSG_CHECKING([whether programs of $NVCC can use libraries of $CC])
    mkdir conftest.d
    echo 'int puts(const char *); int f(const char *s) { return *s || puts(s) < 0; }' > conftest.d/f.c
    echo 'extern "C" int f(const char *); int main() { return f(""); }' > conftest.d/main.cu
    AS_IF([($CC $CFLAGS $LDFLAGS -shared -fPIC conftest.d/f.c -o conftest.d/libf.so &&
        "$NVCC" conftest.d/main.cu -Lconftest.d -lf -o conftest.d/main &&
        LD_LIBRARY_PATH=conftest.d conftest.d/main) >&AS_MESSAGE_LOG_FD 2>&1], [nvcc_links=yes])
    rm -rf conftest.d
    AC_MSG_RESULT([$nvcc_links])
  ])
  AM_CONDITIONAL([CUDA_EXAMPLE], [test $nvcc_links = yes])
  AC_SUBST([CUDA_INCLUDE])
  AM_CONDITIONAL([HAVE_CUDA], [test -n "$NVCC"])
  AM_CONDITIONAL([HAVE_CUPTI], [test -n "$NVCC" && test -f "$CUDA_INCLUDE/cupti.h"])
  STW_SUMMARY([CUDA Toolkit], [${NVCC:-no} (for an example and tests)])
])

AC_DEFUN([STW_OPENCL], [
  AC_ARG_WITH([opencl], [AS_HELP_STRING([--with-opencl],
    [build the OpenCL example and checks @<:@default=auto@:>@])], [], [with_opencl=auto])
  have_opencl=no
  AS_IF([test "$with_opencl" != no], [
    AC_CHECK_HEADER([CL/cl.h], [AC_CHECK_LIB([OpenCL], [clFinish], [have_opencl=yes])], [],
      [#define CL_TARGET_OPENCL_VERSION 120])
  ])
  AS_IF([test "$with_opencl/$have_opencl" = yes/no],
    [AC_MSG_ERROR([--with-opencl was given, but CL/cl.h or libOpenCL is missing])])
  AC_SUBST([have_opencl])
  AS_IF([test $have_opencl = yes],
    [AC_CHECK_HEADER([CL/cl_layer.h], [], [], [#define CL_TARGET_OPENCL_VERSION 300])])
  AM_CONDITIONAL([HAVE_OPENCL_LAYERS], [test "$ac_cv_header_CL_cl_layer_h" = yes])
  AM_CONDITIONAL([HAVE_OPENCL], [test $have_opencl = yes])
  STW_SUMMARY([OpenCL headers], [$have_opencl (for an example and tests)])
])

# STW_DEFINE_DIRECTORY(NAME, DIRECTORY, COMMENT): defines it with the prefix filled in.
AC_DEFUN([STW_DEFINE_DIRECTORY], [
  stw_directory=$(
    test "$prefix" = NONE && prefix=$ac_default_prefix
    test "$exec_prefix" = NONE && exec_prefix=$prefix
    eval "stw_directory=\"$2\""
    eval "printf '%s' \"$stw_directory\""
  )
  AC_DEFINE_UNQUOTED([$1], ["$stw_directory"], [$3])
])
