! Adds alpha * transpose(A) * A to the upper triangle of C.
! Workload: rank_update
subroutine kernel(n, k, alpha, a, lda, c, ldc)
  implicit none
  integer, intent(in) :: n, k, lda, ldc
  real(8), intent(in) :: alpha, a(lda, *)
  real(8), intent(inout) :: c(ldc, *)
  integer :: i, j

  do j = 1, n
    do i = 1, j
      c(i, j) = c(i, j) + alpha * dot_product(a(1:k, i), a(1:k, j))
    end do
  end do
end subroutine
