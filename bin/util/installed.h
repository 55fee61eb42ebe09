/* Finding stepwatch's own files, wherever it was installed or moved to. */
#ifndef STW_INSTALLED_H
#define STW_INSTALLED_H

/* The absolute path of a file of the package's library directory, to free, or NULL. In the build
 * tree it lies in `build_directory`, which begins and ends with a slash. */
char *installed_file(const char *build_directory, const char *name);

#endif
