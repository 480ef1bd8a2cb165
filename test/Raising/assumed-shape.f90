! Descriptors, lower bounds and array syntax.
! REQUIRES: flang
! RUN: mkdir -p %t.modules && %import_fortran
! RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
! RUN: %same_bits --driver-mode=flang | FileCheck %s --check-prefix=RAN

module kernels
contains
  ! CHECK-LABEL: @_QMkernelsPsmooth(
  ! CHECK: scop.array "A0" of %{{.*}} strides [%{{.*}}, 8]
  ! The section with a step is not contiguous.
  ! RAN: 1 of 2
  subroutine smooth(a, b)
    real(8), intent(in) :: a(0:, :)
    real(8), intent(inout) :: b(-1:, :)
    integer :: t, n
    n = size(a, 1)
    do t = 1, size(a, 2)
      b(0:n - 2, :) = b(0:n - 2, :) * 0.5d0 + a(1:, :) - a(:n - 2, :) * t
    end do
  end subroutine
end module

program main
  use kernels
  real(8) :: a(20, 9), b(20, 9)
  call random_init(.true., .true.)
  call random_number(a)
  call random_number(b)
  !dir$ noinline
  call smooth(a, b)
  !dir$ noinline
  call smooth(a(::2, :), b(::2, :))
  print '(z16)', b
end program
