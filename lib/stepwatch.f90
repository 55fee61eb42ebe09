! libstepwatch for Fortran 2008. Compile this file with the program. See stepwatch-fortran(3).
! SPDX-License-Identifier: MIT
module stepwatch
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: output_unit
  implicit none
  private

  public :: stepwatch_begin, stepwatch_end, stepwatch_step, stepwatch_work
  public :: stepwatch_parent, stepwatch_current, stepwatch_begin_under
  public :: stepwatch_span, stepwatch_span_begin, stepwatch_span_end
  public :: stepwatch_cuda_begin, stepwatch_cuda_end, stepwatch_opencl_begin, stepwatch_opencl_end
  public :: stepwatch_opencl_event, stepwatch_gpu_flush, stepwatch_gpu_error
  public :: stepwatch_enable, stepwatch_output, stepwatch_now_ns
  public :: stepwatch_timer, stepwatch_timer_new, stepwatch_timer_new_cuda
  public :: stepwatch_timer_new_opencl

  type, bind(c) :: stepwatch_parent
    type(c_ptr), private :: place = c_null_ptr
  end type

  type :: stepwatch_span
    type(c_ptr), private :: handle = c_null_ptr
  end type

  ! A handle: copies of it are the same timer, which is freed once.
  type :: stepwatch_timer
    type(c_ptr), private :: handle = c_null_ptr
  contains
    procedure :: valid => timer_valid
    procedure :: start => timer_start
    procedure :: pause => timer_pause
    procedure :: resume => timer_resume
    procedure :: restart => timer_restart
    procedure :: reset => timer_reset
    procedure :: lap => timer_lap
    procedure :: elapsed => timer_elapsed
    procedure :: count => timer_count
    procedure :: text => timer_text
    procedure :: print => timer_print
    procedure :: free => timer_free
  end type

  interface stepwatch_end
    module procedure end_named, end_unnamed
  end interface

  interface stepwatch_step
    module procedure step_named, step_unnamed
  end interface

  interface stepwatch_work
    module procedure work_double, work_real, work_int32, work_int64
  end interface

  interface
    subroutine stepwatch_enable() bind(c, name='stepwatch_enable')
    end subroutine

    integer(c_int64_t) function stepwatch_now_ns() bind(c, name='stepwatch_now_ns')
      import
    end function

    type(stepwatch_parent) function stepwatch_current() bind(c, name='stepwatch_current')
      import
    end function

    subroutine c_begin_under(parent, name) bind(c, name='stepwatch_begin_under')
      import
      type(stepwatch_parent), value :: parent
      character(kind=c_char), intent(in) :: name(*)
    end subroutine

    type(c_ptr) function c_span_begin(name) bind(c, name='stepwatch_span_begin')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function

    subroutine c_span_end(span) bind(c, name='stepwatch_span_end')
      import
      type(c_ptr), value :: span
    end subroutine

    subroutine c_begin(name) bind(c, name='stepwatch_begin')
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine

    type(c_ptr) function c_begin_again(name, size) bind(c, name='stepwatch_begin_again_')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
    end function

    type(c_ptr) function c_end_again(name, size) bind(c, name='stepwatch_end_again_')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
    end function

    type(c_ptr) function c_step_again(name, size) bind(c, name='stepwatch_step_again_')
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
    end function

    subroutine c_end(name) bind(c, name='stepwatch_end')
      import
      type(c_ptr), value :: name
    end subroutine

    subroutine c_step(name) bind(c, name='stepwatch_step')
      import
      type(c_ptr), value :: name
    end subroutine

    subroutine c_work(amount, unit) bind(c, name='stepwatch_work')
      import
      real(c_double), value :: amount
      character(kind=c_char), intent(in) :: unit(*)
    end subroutine

    integer(c_int) function c_output(path) bind(c, name='stepwatch_output')
      import
      character(kind=c_char), intent(in) :: path(*)
    end function

    subroutine c_cuda_begin(name, stream) bind(c, name='stepwatch_cuda_begin')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: stream
    end subroutine

    subroutine c_cuda_end(name, stream) bind(c, name='stepwatch_cuda_end')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: stream
    end subroutine

    subroutine c_opencl_begin(name, queue) bind(c, name='stepwatch_opencl_begin')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: queue
    end subroutine

    subroutine c_opencl_end(name, queue) bind(c, name='stepwatch_opencl_end')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: queue
    end subroutine

    subroutine c_opencl_event(name, event) bind(c, name='stepwatch_opencl_event')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: event
    end subroutine

    integer(c_int) function c_flush() bind(c, name='stepwatch_gpu_flush')
      import
    end function

    type(c_ptr) function c_error() bind(c, name='stepwatch_gpu_error')
      import
    end function

    type(c_ptr) function c_new(name) bind(c, name='stepwatch_timer_new')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function

    type(c_ptr) function c_new_cuda(name, stream) bind(c, name='stepwatch_timer_new_cuda')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: stream
    end function

    type(c_ptr) function c_new_opencl(name, queue) bind(c, name='stepwatch_timer_new_opencl')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: queue
    end function

    subroutine c_timer_start(timer) bind(c, name='stepwatch_timer_start')
      import
      type(c_ptr), value :: timer
    end subroutine

    subroutine c_timer_pause(timer) bind(c, name='stepwatch_timer_pause')
      import
      type(c_ptr), value :: timer
    end subroutine

    subroutine c_timer_resume(timer) bind(c, name='stepwatch_timer_resume')
      import
      type(c_ptr), value :: timer
    end subroutine

    subroutine c_timer_restart(timer) bind(c, name='stepwatch_timer_restart')
      import
      type(c_ptr), value :: timer
    end subroutine

    subroutine c_timer_reset(timer) bind(c, name='stepwatch_timer_reset')
      import
      type(c_ptr), value :: timer
    end subroutine

    subroutine c_timer_free(timer) bind(c, name='stepwatch_timer_free')
      import
      type(c_ptr), value :: timer
    end subroutine

    real(c_double) function c_timer_lap(timer) bind(c, name='stepwatch_timer_lap')
      import
      type(c_ptr), value :: timer
    end function

    real(c_double) function c_timer_elapsed(timer) bind(c, name='stepwatch_timer_elapsed')
      import
      type(c_ptr), value :: timer
    end function

    integer(c_int64_t) function c_timer_count(timer) bind(c, name='stepwatch_timer_count')
      import
      type(c_ptr), value :: timer
    end function

    type(c_ptr) function c_timer_text(timer) bind(c, name='stepwatch_timer_text')
      import
      type(c_ptr), value :: timer
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function

    subroutine c_free(memory) bind(c, name='free')
      import
      type(c_ptr), value :: memory
    end subroutine
  end interface

contains

  ! A call that repeats the last one at its place needs no copy of the name.
  subroutine stepwatch_begin(name)
    character(*), intent(in) :: name
    if (.not. c_associated(c_begin_again(name, len(name, c_size_t)))) call begin_anew(name)
  end subroutine

  subroutine begin_anew(name)
    character(*), intent(in) :: name
    character(len(name) + 1, c_char) :: text
    call to_c(name, text)
    call c_begin(text)
  end subroutine

  subroutine end_named(name)
    character(*), intent(in) :: name
    if (.not. c_associated(c_end_again(name, len(name, c_size_t)))) call end_anew(name)
  end subroutine

  subroutine end_anew(name)
    character(*), intent(in) :: name
    character(len(name) + 1, c_char), target :: text
    call to_c(name, text)
    call c_end(c_loc(text(1:1)))
  end subroutine

  subroutine end_unnamed()
    call c_end(c_null_ptr)
  end subroutine

  subroutine step_named(name)
    character(*), intent(in) :: name
    if (.not. c_associated(c_step_again(name, len(name, c_size_t)))) call step_anew(name)
  end subroutine

  subroutine step_anew(name)
    character(*), intent(in) :: name
    character(len(name) + 1, c_char), target :: text
    call to_c(name, text)
    call c_step(c_loc(text(1:1)))
  end subroutine

  subroutine step_unnamed()
    call c_step(c_null_ptr)
  end subroutine

  subroutine stepwatch_begin_under(parent, name)
    type(stepwatch_parent), intent(in) :: parent
    character(*), intent(in) :: name
    character(len(name) + 1, c_char) :: text
    call to_c(name, text)
    call c_begin_under(parent, text)
  end subroutine

  type(stepwatch_span) function stepwatch_span_begin(name) result(span)
    character(*), intent(in) :: name
    character(len(name) + 1, c_char) :: text
    call to_c(name, text)
    span%handle = c_span_begin(text)
  end function

  subroutine stepwatch_span_end(span)
    type(stepwatch_span), intent(inout) :: span
    call c_span_end(span%handle)
    span%handle = c_null_ptr
  end subroutine

  subroutine work_double(amount, unit)
    real(c_double), intent(in) :: amount
    character(*), intent(in) :: unit
    call c_work(real(amount, c_double), trim(unit) // c_null_char)
  end subroutine

  subroutine work_real(amount, unit)
    real(c_float), intent(in) :: amount
    character(*), intent(in) :: unit
    call c_work(real(amount, c_double), trim(unit) // c_null_char)
  end subroutine

  subroutine work_int32(amount, unit)
    integer(c_int32_t), intent(in) :: amount
    character(*), intent(in) :: unit
    call c_work(real(amount, c_double), trim(unit) // c_null_char)
  end subroutine

  subroutine work_int64(amount, unit)
    integer(c_int64_t), intent(in) :: amount
    character(*), intent(in) :: unit
    call c_work(real(amount, c_double), trim(unit) // c_null_char)
  end subroutine

  subroutine stepwatch_cuda_begin(name, stream)
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: stream
    call c_cuda_begin(trim(name) // c_null_char, stream)
  end subroutine

  subroutine stepwatch_cuda_end(name, stream)
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: stream
    call c_cuda_end(trim(name) // c_null_char, stream)
  end subroutine

  subroutine stepwatch_opencl_begin(name, queue)
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: queue
    call c_opencl_begin(trim(name) // c_null_char, queue)
  end subroutine

  subroutine stepwatch_opencl_end(name, queue)
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: queue
    call c_opencl_end(trim(name) // c_null_char, queue)
  end subroutine

  subroutine stepwatch_opencl_event(name, event)
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: event
    call c_opencl_event(trim(name) // c_null_char, event)
  end subroutine

  logical function stepwatch_gpu_flush()
    stepwatch_gpu_flush = c_flush() == 0
  end function

  function stepwatch_gpu_error() result(text)
    character(:), allocatable :: text
    call from_c(c_error(), text)
  end function

  logical function stepwatch_output(path)
    character(*), intent(in) :: path
    stepwatch_output = c_output(trim(path) // c_null_char) == 0
  end function

  type(stepwatch_timer) function stepwatch_timer_new(name) result(timer)
    character(*), intent(in) :: name
    timer%handle = c_new(trim(name) // c_null_char)
  end function

  type(stepwatch_timer) function stepwatch_timer_new_cuda(name, stream) result(timer)
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: stream
    timer%handle = c_new_cuda(trim(name) // c_null_char, stream)
  end function

  type(stepwatch_timer) function stepwatch_timer_new_opencl(name, queue) result(timer)
    character(*), intent(in) :: name
    type(c_ptr), intent(in) :: queue
    timer%handle = c_new_opencl(trim(name) // c_null_char, queue)
  end function

  logical function timer_valid(timer)
    class(stepwatch_timer), intent(in) :: timer
    timer_valid = c_associated(timer%handle)
  end function

  subroutine timer_start(timer)
    class(stepwatch_timer), intent(in) :: timer
    call c_timer_start(handle_of(timer))
  end subroutine

  subroutine timer_pause(timer)
    class(stepwatch_timer), intent(in) :: timer
    call c_timer_pause(handle_of(timer))
  end subroutine

  subroutine timer_resume(timer)
    class(stepwatch_timer), intent(in) :: timer
    call c_timer_resume(handle_of(timer))
  end subroutine

  subroutine timer_restart(timer)
    class(stepwatch_timer), intent(in) :: timer
    call c_timer_restart(handle_of(timer))
  end subroutine

  subroutine timer_reset(timer)
    class(stepwatch_timer), intent(in) :: timer
    call c_timer_reset(handle_of(timer))
  end subroutine

  real(c_double) function timer_lap(timer)
    class(stepwatch_timer), intent(in) :: timer
    timer_lap = c_timer_lap(handle_of(timer))
  end function

  real(c_double) function timer_elapsed(timer)
    class(stepwatch_timer), intent(in) :: timer
    timer_elapsed = c_timer_elapsed(handle_of(timer))
  end function

  integer(c_int64_t) function timer_count(timer)
    class(stepwatch_timer), intent(in) :: timer
    timer_count = c_timer_count(handle_of(timer))
  end function

  function timer_text(timer) result(text)
    class(stepwatch_timer), intent(in) :: timer
    character(:), allocatable :: text
    call describe(timer, text)
  end function

  ! gfortran keeps the length of a function's result in a variable that all threads share.
  subroutine describe(timer, text)
    class(stepwatch_timer), intent(in) :: timer
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: line
    line = c_timer_text(handle_of(timer))
    call from_c(line, text)
    call c_free(line)
  end subroutine

  subroutine timer_print(timer, unit)
    class(stepwatch_timer), intent(in) :: timer
    integer, intent(in), optional :: unit
    integer :: chosen
    character(:), allocatable :: text
    chosen = output_unit
    if (present(unit)) chosen = unit
    call describe(timer, text)
    write (chosen, '(a)') text
  end subroutine

  subroutine timer_free(timer)
    class(stepwatch_timer), intent(inout) :: timer
    call c_timer_free(timer%handle)
    timer%handle = c_null_ptr
  end subroutine

  type(c_ptr) function handle_of(timer)
    class(stepwatch_timer), intent(in) :: timer
    if (.not. timer%valid()) error stop 'stepwatch: the timer was not made, or was freed'
    handle_of = timer%handle
  end function

  ! Trailing blanks are no part of a name. Unlike trim(), this allocates nothing.
  subroutine to_c(name, text)
    character(*), intent(in) :: name
    character(*, c_char), intent(out) :: text
    integer :: length
    length = len_trim(name)
    text(:length) = name(:length)
    text(length + 1:length + 1) = c_null_char
  end subroutine

  subroutine from_c(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: bytes(:)
    text = ''
    if (.not. c_associated(address)) return
    call c_f_pointer(address, bytes, [c_strlen(address)])
    text = transfer(bytes, repeat(' ', size(bytes)))
  end subroutine
end module
