! gfortran "$(pkg-config --variable=includedir stepwatch)/stepwatch.f90" heat.f90 \
!     $(pkg-config --libs stepwatch) && stepwatch -- ./a.out
program heat
  use stepwatch
  implicit none
  integer, parameter :: cells = 100000
  real, allocatable :: rod(:)
  type(stepwatch_timer) :: timer
  integer :: round

  call stepwatch_step('set up')
  allocate (rod(cells), source=0.0)
  rod(cells/2) = 100
  timer = stepwatch_timer_new('sweep')

  call stepwatch_step('solve')
  do round = 1, 50
    call stepwatch_begin('diffuse')
    call timer%resume()
    rod(2:cells - 1) = (rod(:cells - 2) + 2*rod(2:cells - 1) + rod(3:))/4
    call timer%pause()
    call stepwatch_work(cells, 'cells')
    call stepwatch_end('diffuse')
  end do
  call stepwatch_step()

  print '(a, f6.2)', 'hottest cell:', maxval(rod)
  call timer%print()
  call timer%free()
  deallocate (rod)
end program
