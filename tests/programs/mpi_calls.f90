! The same calls through each of MPI's three Fortran interfaces.
subroutine by_header()
  implicit none
  include 'mpif.h'
  integer :: error, total
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (total /= 2) error stop
end subroutine

subroutine by_module()
  use mpi
  implicit none
  integer :: error, total
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (total /= 2) error stop
end subroutine

program calls
  use mpi_f08
  implicit none
  integer :: total
  call MPI_Init()
  call by_header()
  call by_module()
  call MPI_Barrier(MPI_COMM_WORLD)
  call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (total /= 2) error stop
  call MPI_Finalize()
end program
