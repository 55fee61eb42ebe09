# STW_DIRECTORY_OPTION(NAME, DEFAULT, WHAT): --with-NAME=DIR. Each default is under the prefix, so
# that an ordinary user can install.
AC_DEFUN([STW_DIRECTORY_OPTION], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=DIR], [$3 @<:@$2@:>@])], [], [with_$1='$2'])
  AS_CASE([$with_$1], [yes|no], [AC_MSG_ERROR([--with-$1 takes a directory])])
  AC_SUBST([$1], [$with_$1])
])

AC_DEFUN([STW_INSTALL_DIRS], [
  STW_DIRECTORY_OPTION([bashcompletiondir], [${datadir}/bash-completion/completions],
    [completion for bash])
  STW_DIRECTORY_OPTION([zshcompletiondir], [${datadir}/zsh/site-functions], [completion for zsh])
  STW_DIRECTORY_OPTION([fishcompletiondir], [${datadir}/fish/vendor_completions.d],
    [completion for fish])

  AC_CHECK_SIZEOF([void *])
  AC_SUBST([STW_POINTER_SIZE], [$ac_cv_sizeof_void_p])
  AC_CONFIG_FILES([stepwatch-config.cmake:cmake/stepwatch-config.cmake.in
    stepwatch-config-version.cmake:cmake/stepwatch-config-version.cmake.in])
])
