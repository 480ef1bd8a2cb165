! Seven-point smoothing of a volume with a halo, through an allocatable copy.
! Workload: smoothing
subroutine kernel(steps, nx, ny, nz, u)
  implicit none
  integer, intent(in) :: steps, nx, ny, nz
  real(8), intent(inout) :: u(0:nx + 1, 0:ny + 1, 0:nz + 1)
  real(8), allocatable :: mean(:, :, :)
  integer :: t, i, j, k

  allocate (mean(nx, ny, nz))
  do t = 1, steps
    do k = 1, nz
      do j = 1, ny
        do i = 1, nx
          mean(i, j, k) = (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) &
                           + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1)) / 6
        end do
      end do
    end do
    u(1:nx, 1:ny, 1:nz) = mean
  end do
end subroutine
