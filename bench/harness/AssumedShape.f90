! Passes three matrices from C to a kernel that takes assumed-shape arrays.
! Each Fortran compiler has its own descriptors, so each compiles this file.
subroutine call_with_shapes(matrices) bind(c, name="callWithShapes")
  use iso_c_binding, only: c_double, c_f_pointer, c_int, c_ptr
  implicit none
  type, bind(c) :: plain_matrix
    type(c_ptr) :: data
    integer(c_int) :: extents(2)
  end type
  interface
    subroutine kernel(a, b, c)
      real(8) :: a(:, :), b(:, :), c(:, :)
    end subroutine
  end interface
  type(plain_matrix), intent(in) :: matrices(3)
  real(c_double), pointer :: a(:, :), b(:, :), c(:, :)

  call c_f_pointer(matrices(1)%data, a, matrices(1)%extents)
  call c_f_pointer(matrices(2)%data, b, matrices(2)%extents)
  call c_f_pointer(matrices(3)%data, c, matrices(3)%extents)
  call kernel(a, b, c)
end subroutine
