! RUN: flang-22 -O3 %s -o %t.flang && %t.flang > %t.expected
! RUN: flang-22 %scop_flags -g -mllvm -scop-report %s -o %t.scop
! RUN: %t.scop 2> %t.report | diff - %t.expected
! RUN: FileCheck %s < %t.report
! CHECK: scop: {{.*}}flang.f90:{{.*}}: 1 of 1 run-time tests passed

subroutine multiply(n, a, b, c)
  integer :: n, i, j, k
  real(8) :: a(n, n), b(n, n), c(n, n), total
  do i = 1, n
    do j = 1, n
      total = 0
      do k = 1, n
        total = total + a(i, k) * b(k, j)
      end do
      c(i, j) = total
    end do
  end do
end subroutine

program main
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: n, i
  n = 131 + command_argument_count()
  a = reshape([(1d0 / i, i = 1, n * n)], [n, n])
  b = 1 - a
  allocate (c(n, n))
  call multiply(n, a, b, c)
  print '(z16)', c(1, :), c(:, n)
end program
