! Every call of the Fortran module that the example leaves out. It runs on the test CUDA driver.
program bindings
  use, intrinsic :: iso_c_binding
  use stepwatch
  implicit none
  character(20) :: padded = 'padded'
  type(stepwatch_timer) :: timer
  integer(c_int64_t) :: began

  call stepwatch_enable()
  if (stepwatch_output('missing/report.json')) error stop 1
  if (.not. stepwatch_output('report.json  ')) error stop 2
  call stepwatch_begin(padded)
  call stepwatch_work(1, 'B ')
  call stepwatch_work(2_c_int64_t, 'B')
  call stepwatch_work(4.0, 'B')
  call stepwatch_work(8d0, 'B')
  call stepwatch_cuda_begin('cuda', c_null_ptr)
  call stepwatch_cuda_end('cuda ', c_null_ptr)
  call stepwatch_opencl_begin('opencl', c_null_ptr)
  call stepwatch_opencl_event('event', c_null_ptr)
  call stepwatch_opencl_end('opencl', c_null_ptr)
  call stepwatch_end()
  if (.not. stepwatch_gpu_flush() .or. stepwatch_gpu_error() /= '') error stop 3

  timer = stepwatch_timer_new(padded)
  call timer%start()
  began = stepwatch_now_ns()
  do while (stepwatch_now_ns() - began < 2000000)
  end do
  if (timer%lap() < 0.002) error stop 4
  call timer%restart()
  call timer%pause()
  if (timer%count() /= 2) error stop 5
  if (timer%elapsed() < 0.002) error stop 6
  call timer%reset()
  if (timer%text() /= 'padded: average -, total 0 ns, count 0') error stop 7
  call timer%free()
  if (timer%valid()) error stop 8

  timer = stepwatch_timer_new_cuda('cuda', c_null_ptr)
  if (.not. timer%valid()) error stop 9
  call timer%free()
  timer = stepwatch_timer_new_opencl('opencl', c_null_ptr)
  if (timer%valid() .or. stepwatch_gpu_error() == '') error stop 10
end program
