import threading
import time
from pathlib import Path

import numpy as np
import pytest
import scop

EXAMPLES = Path(__file__).parents[2] / "examples"
SCALE_C = """
double scale(int rows, int columns, float factor, const float *in, float *out) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      out[i * columns + j] = factor * in[j * rows + i];
  return rows;
}"""
SCALE_FORTRAN = """
subroutine scale(rows, columns, factor, a, b)
  integer :: rows, columns, i, j
  real :: factor, a(columns, rows), b(rows, columns)
  do j = 1, columns
    do i = 1, rows
      b(i, j) = factor * a(j, i)
    end do
  end do
end subroutine"""
ROW_SUMS = """
!view = memref<?x?xi32, strided<[?, ?], offset: ?>>
func.func @sums(%a: !view, %out: memref<?xi32>) -> (index, i1) {
  linalg.reduce { arith.addi } ins(%a : !view) outs(%out : memref<?xi32>) dimensions = [1]
  %one = arith.constant 1 : index
  %columns = memref.dim %a, %one : !view
  %yes = arith.constant true
  return %columns, %yes : index, i1
}"""


@pytest.fixture(scope="module")
def scale():
    return scop.parse(SCALE_C, "c").compile()


@pytest.fixture
def matrices():
    return np.arange(35, dtype=np.float32).reshape(7, 5), np.zeros((5, 7), np.float32)


@pytest.mark.parametrize("language", ["c", "c++"])
def test_c_works_in_place(language, matrices):
    module = scop.parse(SCALE_C, language)
    assert (module.functions, len(module.regions)) == (["scale"], 1)
    source, out = matrices
    assert module.compile("scale")(5, np.int64(7), 2, source, out) == 5.0
    assert (out == 2 * source.T).all()


def test_fortran_takes_numbers_by_reference(matrices):
    source, out = map(np.asfortranarray, matrices)
    kernel = scop.parse(SCALE_FORTRAN, "fortran").compile("scale")
    kernel(5, 7, 2.0, source, out)
    assert (out == 2 * source.T).all()
    with pytest.raises(scop.ArgumentError, match="Fortran-contiguous"):
        kernel(5, 7, 2.0, *matrices)


def test_memrefs_take_views():
    kernel = scop.parse(ROW_SUMS).compile()
    view, out = np.arange(80, dtype=np.int32).reshape(8, 10)[::-2, 1::3], np.zeros(4, np.int32)
    assert kernel(view, out) == (3, True)
    assert (out == view.sum(axis=1)).all()
    for arguments, message in [
        ((view[0], out), "rank 2, not 1"),
        ((view, out[::-1]), "C-contiguous"),
        ((np.zeros((5, 2), np.int32), out), "argument 2 does not hold all"),
    ]:
        with pytest.raises(scop.ArgumentError, match=message):
            kernel(*arguments)


def test_static_shapes_and_strides():
    kernel = scop.parse("func.func @f(%a: memref<4xf64, strided<[2]>>) { return }").compile()
    kernel(np.zeros(8)[::2])
    with pytest.raises(scop.ArgumentError, match="size 4 in dimension 0"):
        kernel(np.zeros(6)[::2])
    with pytest.raises(scop.ArgumentError, match="stride of 2 elements"):
        kernel(np.zeros(4))


def test_arguments_are_checked(scale, matrices):
    source, out = matrices
    frozen = np.broadcast_to(out, out.shape)
    assert repr(scale) == "<scop.Kernel scale(int32, int32, float32, const float32[], float32[])>"
    scale(5, 7, 1, frozen, out)
    for arguments, message in [
        ((5, 7, 1, source), "takes 5 arguments, not 4"),
        ((5.0, 7, 1, source, out), "argument 1 must be an integer"),
        ((5, 2**32, 1, source, out), "argument 2 must be an integer of 32 bits"),
        ((5, 7, "x", source, out), "argument 3 must be a number"),
        ((5, 7, 1, [1.0], out), "argument 4 must be an array"),
        ((5, 7, 1, source.astype(float), out), "dtype float32, not float64"),
        ((5, 7, 1, source.astype(">f4"), out), "dtype float32"),
        ((5, 7, 1, source, frozen), "argument 5 must be writable"),
        ((5, 7, 1, source.T, out), "C-contiguous"),
        ((5, 7, 1, source.ravel()[1:], out), "argument 4 does not hold all .* line 3"),
        ((5, 7, 1, source, out[:4]), "argument 5 does not hold all"),
        ((2**20, 2**20, 1, source, out), "does not hold all|cannot be checked"),
    ]:
        with pytest.raises(scop.ArgumentError, match=message):
            scale(*arguments)


def test_bounds_are_checked_without_regions(matrices):
    with pytest.raises(scop.ArgumentError, match="does not hold all"):
        scop.parse(SCALE_C, "c", raise_nests=False).compile()(6, 7, 1, *matrices)


def test_empty_inner_loops_are_checked_too():
    multiply = scop.load(EXAMPLES / "matmul.c").compile()
    empty, out = np.zeros(0), np.ones(6)
    multiply(2, 3, 0, empty, empty, out)
    assert not out.any()
    with pytest.raises(scop.ArgumentError, match="argument 6 does not hold all"):
        multiply(2, 4, 0, empty, empty, out)
    with pytest.raises(scop.ArgumentError, match="check_bounds=False"):
        multiply(2, 3, -1, empty, empty, out)


def test_a_lowered_module_runs_on_threads(random):
    module = scop.load(EXAMPLES / "matmul.c")
    module.run("scop-optimize{parallel force}")
    assert "omp.parallel" in str(module)
    for each in (module, scop.parse(str(module))):
        kernel = each.compile("multiply")
        scop.compare(module.original.compile("multiply"), kernel, 90, 91, 92, *random(3, 9000))


def test_compile_errors():
    module = scop.parse(
        "void nowhere(void); void f(void) { nowhere(); } void g(int **p) { **p = 0; }", "c"
    )
    for function, message in [("f", "nowhere"), ("g", "neither a number"), (None, "f, g")]:
        with pytest.raises(scop.CompileError, match=message):
            module.compile(function)


def test_other_threads_run_meanwhile():
    wait = scop.parse("void wait_for(volatile int *x) { x[0] = 1; while (!x[1]); }", "c").compile()
    flags = np.zeros(2, np.int32)
    thread = threading.Thread(target=wait, args=(flags,), daemon=True)
    thread.start()
    while not flags[0]:
        time.sleep(0.001)
    flags[1] = 1
    thread.join()
    assert flags.all()


def test_compare_sees_one_bit(scale, matrices):
    def off_by_one_bit(*arguments):
        result = scale(*arguments)
        arguments[4].view(np.int32)[2, 3] ^= 1
        return result

    scop.compare(scale, scale, 5, 7, 3, *matrices)
    with pytest.raises(scop.Mismatch, match=r"argument 5 differs in 1 of 35 elements; \[2, 3\]"):
        scop.compare(scale, off_by_one_bit, 5, 7, 3, *matrices)
    assert not matrices[1].any()


def test_benchmark():
    timings = scop.benchmark({"slow": lambda: time.sleep(0.02), "fast": lambda: None}, repeat=2)
    assert timings["slow"] >= 0.02
    assert timings.speedup("fast") > 10


def test_optimize(product, same_bits):
    remarks = product.module.optimize(force=True, vector_bits=128)
    assert any(remark.kind == "passed" for remark in remarks)
    assert "vector(2)" in str(product)
    same_bits(product)
