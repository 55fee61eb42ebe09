/* Finding the function that one of the MPI module's symbols stands in for. */
#ifndef STW_MPI_LOOKUP_H
#define STW_MPI_LOOKUP_H

/* Any function. It is cast to its real type for the call. */
typedef void stw_function(void);

/* One of the module's symbols. */
struct stw_mpi_symbol {
    stw_function *_Atomic next; /* the definition that serves all callers, once it is known */
    const char *row;            /* the name in the report */
    const char *name;
    struct stw_mpi_binding *_Atomic bindings; /* for each caller, where no definition serves all */
};

/* The definition for the code at `caller`. Where there is none, it ends the process as the loader
 * would have. */
stw_function *stw_mpi_lookup(struct stw_mpi_symbol *symbol, const void *caller);

#endif
