! Descriptors, lower bounds and array syntax.
! REQUIRES: flang
! RUN: mkdir -p %t.modules && %import_fortran
! RUN: scop-opt %t.mlir --scop-raise | FileCheck %s
! RUN: %same_bits --driver-mode=flang | FileCheck %s --check-prefix=RAN

! Only the call with a section that has a step fails.
! RAN-COUNT-4: 1 of 1
! RAN-NEXT:    1 of 2

module kernels
  ! The extent of `u` is as far from the start as an argument's stride is.
  type grid
    integer :: nx, ny
    real(8), allocatable :: u(:, :), v(:, :)
  end type
  type particle
    real(8) :: x(3), mass
  end type
contains
  ! CHECK-LABEL: @_QMkernelsPsmooth(
  ! CHECK: scop.array "A0" of %{{.*}} strides [%{{.*}}, 8]
  subroutine smooth(a, b)
    real(8), intent(in) :: a(0:, :)
    real(8), intent(inout) :: b(-1:, :)
    integer :: t, n
    n = size(a, 1)
    do t = 1, size(a, 2)
      b(0:n - 2, :) = b(0:n - 2, :) * 0.5d0 + a(1:, :) - a(:n - 2, :) * t
    end do
  end subroutine

  subroutine components(g)
    type(grid) :: g
    integer :: i, j
    do j = 2, g%ny
      do i = 2, g%nx
        g%v(i, j) = g%u(i - 1, j) - g%u(i, j - 1)
      end do
    end do
  end subroutine

  subroutine members(p)
    type(particle) :: p(:)
    integer :: i, j
    do i = 1, size(p)
      do j = 1, size(p)
        p(i)%mass = p(i)%mass + p(j)%x(3) * p(i)%x(1)
      end do
    end do
  end subroutine

  ! One stride serves sections, elements and the diagonal. Flang's version for
  ! an array with gaps is left alone.
  ! CHECK-LABEL: @_QMkernelsPeliminate(
  ! CHECK:       scop.array "A0" of %{{.*}} strides [%{{[^,]*}}, 8]
  ! CHECK-NOT:   scop.region
  ! CHECK:       llvm.func
  subroutine eliminate(a)
    real(8) :: a(:, :)
    integer :: k, j, n
    n = size(a, 1)
    do k = 1, n - 1
      a(k + 1:n, k) = a(k + 1:n, k) / a(k, k)
      do j = k + 1, n
        a(k + 1:n, j) = a(k + 1:n, j) - a(k + 1:n, k) * a(k, j)
      end do
    end do
  end subroutine

  ! Flang allocates the sum.
  ! CHECK-LABEL: @_QMkernelsPshortest(
  ! CHECK:       scop.buffer
  subroutine shortest(n, a, c)
    integer :: n, i, j
    real(8) :: a(n, n), c(n, n)
    do j = 1, n
      do i = 1, n
        c(i, j) = minval(a(i, :) + a(:, j))
      end do
    end do
  end subroutine
end module

program main
  use kernels
  real(8) :: a(20, 9), b(20, 9)
  type(grid) :: g
  type(particle) :: p(20)
  call random_init(.true., .true.)
  call random_number(a)
  call random_number(b)
  !dir$ noinline
  call smooth(a, b)
  !dir$ noinline
  call smooth(a(::2, :), b(::2, :))
  g = grid(20, 9, a, b)
  !dir$ noinline
  call components(g)
  p = [(particle(a(i, 1:3), b(i, 1)), i = 1, 20)]
  !dir$ noinline
  call members(p)
  !dir$ noinline
  call eliminate(a(:9, :))
  !dir$ noinline
  call shortest(12, a, b)
  print '(z16)', a, b, g%v, p%mass
end program
