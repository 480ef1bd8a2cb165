! Solves transpose(U) * X = B in place, one column of B after another.
! Workload: column_solve
subroutine kernel(n, nrhs, u, x)
  implicit none
  integer, intent(in) :: n, nrhs
  real(8), intent(in) :: u(n, n)
  real(8), intent(inout) :: x(n, nrhs)
  integer :: i, r
  do r = 1, nrhs
    do i = 1, n
      x(i, r) = (x(i, r) - dot_product(u(1:i - 1, i), x(1:i - 1, r))) / u(i, i)
    end do
  end do
end subroutine
