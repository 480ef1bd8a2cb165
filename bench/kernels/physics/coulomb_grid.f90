! The potential of point charges on a plane of grid points.
! Workload: coulomb_grid
subroutine kernel(position, charge, potential)
  implicit none
  real(8), intent(in) :: position(:, :), charge(:, :)
  real(8), intent(out) :: potential(:, :)
  real(8), parameter :: spacing = 0.01d0
  real(8) :: dx, dy, total
  integer :: i, j, a

  do j = 1, size(potential, 2)
    do i = 1, size(potential, 1)
      total = 0
      do a = 1, size(position, 2)
        dx = i * spacing - position(1, a)
        dy = j * spacing - position(2, a)
        total = total + charge(1, a) / sqrt(dx**2 + dy**2 + position(3, a)**2)
      end do
      potential(i, j) = total
    end do
  end do
end subroutine
