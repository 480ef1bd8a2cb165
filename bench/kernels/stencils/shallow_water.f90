! Linear shallow-water steps on a staggered grid, in array syntax.
! Workload: shallow_water
subroutine kernel(u, v, h)
  implicit none
  real(8), intent(inout) :: u(:, :), v(:, :), h(:, :)
  real(8), parameter :: gravity = 0.2d0, depth = 0.3d0
  integer :: t, m, n

  m = size(h, 1)
  n = size(h, 2)
  do t = 1, 100
    u(2:, :) = u(2:, :) - gravity * (h(2:, :) - h(:m - 1, :))
    v(:, 2:) = v(:, 2:) - gravity * (h(:, 2:) - h(:, :n - 1))
    h(:m - 1, :n - 1) = h(:m - 1, :n - 1) &
                        - depth * (u(2:, :n - 1) - u(:m - 1, :n - 1) &
                                   + v(:m - 1, 2:) - v(:m - 1, :n - 1))
  end do
end subroutine
