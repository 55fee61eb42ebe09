/* Offering the NVTX and Kokkos module to the programs that stepwatch runs. */
#ifndef STW_CONNECTORS_H
#define STW_CONNECTORS_H

/* Names the module in our environment, for each interface that has no tool set. `command`
 * ends with NULL, and is empty if there will be several. */
void connectors_offer(char *const *command);

#endif
