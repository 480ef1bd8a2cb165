! The textbook product on assumed-shape arrays.
! Workload: product_fortran
subroutine kernel(a, b, c)
  implicit none
  real(8), intent(in) :: a(:, :), b(:, :)
  real(8), intent(out) :: c(:, :)
  real(8) :: total
  integer :: i, j, p

  do j = 1, size(b, 2)
    do i = 1, size(a, 1)
      total = 0
      do p = 1, size(a, 2)
        total = total + a(i, p) * b(p, j)
      end do
      c(i, j) = total
    end do
  end do
end subroutine
