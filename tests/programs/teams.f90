! Regions in an OpenMP team, under a parent that is handed over, and spans.
program teams
  use stepwatch
  implicit none
  type(stepwatch_parent) :: parent
  type(stepwatch_span) :: first, second
  integer :: round

  do round = 1, 100
    call stepwatch_begin(merge('odd ', 'even', mod(round, 2) == 1))
    parent = stepwatch_current()
    !$omp parallel num_threads(4)
    call stepwatch_begin('kernel')
    call stepwatch_end('kernel')
    !$omp end parallel
    call stepwatch_end()
  end do
  call stepwatch_begin_under(parent, 'later  ')
  call stepwatch_end('later')
  first = stepwatch_span_begin('request  ')
  second = stepwatch_span_begin('request')
  call stepwatch_span_end(first)
  call stepwatch_span_end(second)
  call stepwatch_span_end(second)
end program
