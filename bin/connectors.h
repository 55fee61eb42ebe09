/* Offering the NVTX and Kokkos module to the programs that stepwatch runs. */
#ifndef STW_CONNECTORS_H
#define STW_CONNECTORS_H

/* The module's absolute path, to free. NULL if it is not there. */
char *connectors_module(void);

/* Names the module in our environment, for each interface that has no tool set. */
void connectors_offer(void);

#endif
