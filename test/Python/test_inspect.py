import os
import random
import subprocess
import sys

import islpy
import pytest
import scop


def test_parts(product):
    assert product.params == ["n"]
    assert product.location.line == 5
    assert product.arrays["B"].strides == (None, 8)
    assert product.arrays["B"].base == product.arrays["A"].base + 1
    assert product.scalars == [scop.Scalar("sum", "f64", "phi")]
    assert [statement.name for statement in product.statements] == ["Init", "Add", "Store"]
    assert product.statements["Init"].domain.points(n=2) == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert "statements=['Init', 'Add', 'Store']" in repr(product)


def test_accesses(product):
    accesses = product.statements["Add"].accesses
    assert [access.kind for access in accesses] == ["read", "read", "read", "write"]
    assert accesses[1].strides == (None, 0, 1)
    assert accesses[2].relation == "{ Add[i, j, k] -> B[k, j] }"
    assert [(each.storage, each.kind, each.is_reorderable) for each in product.reductions] == [
        ("sum", "add", False)
    ]


def test_tree(product):
    (i,) = product.tree
    (j,) = i.children
    init, k, store = j.children
    assert (init.name, k.depth, store.name) == ("Init", 2, "Store")
    assert "      Add(c0, c1, c2);" in str(product).splitlines()


def test_dependences_and_lifetimes(sweeps):
    (step,) = [each for each in sweeps.dependences if each.sink == "Step"]
    assert (step.source, step.storage) == ("Square", "X")
    assert step.relation.points(n=2) == [(0, 0), (1, 0)]
    assert {(each.writer, each.reader) for each in sweeps.lifetimes("X")} == {("Square", "Step")}


def test_islpy_both_ways(product, same_bits):
    domain = product.statements["Add"].domain.to_islpy()
    assert domain == islpy.Set("[n] -> { Add[a, b, c] : 0 <= a, b, c < n }")
    swap = islpy.UnionMap("{ [0, i, 0, j, p, k, q] -> [j, i, p, k] }")
    product.set_schedule(product.schedule.to_islpy().apply_range(swap))
    assert "Add(c1, c0, c2)" in str(product)
    same_bits(product)


def test_stale_handles(product):
    store, loop, (read, _) = product.statements["Store"], product.loops[0], product.accesses[-2:]
    product.reverse(loop)
    with pytest.raises(scop.StaleHandle):
        product.reverse(loop)
    product.module.run("scop-delicm,scop-simplify")
    with pytest.raises(scop.StaleHandle):
        product.set_access(read, read.relation)
    assert "stale" in repr(store)
    product.module.run("scop-lower")
    with pytest.raises(scop.StaleHandle):
        str(product)


def test_remarks(product):
    remarks = product.module.run("builtin.module(scop-delicm)")
    assert any(("mapped", "1") in remark.details for remark in remarks)
    assert {remark.category for remark in remarks} == {"scop-delicm"}
    assert remarks[-1].location.file.endswith("product.mlir")


def test_errors_have_locations(product):
    with pytest.raises(scop.ParseError) as error:
        scop.parse("func.func @f() {\n  %x = arith.addi %y, %y : i32\n}")
    assert error.value.location.line == 2
    with pytest.raises(scop.ParseError, match="undeclared") as error:
        scop.parse("\n\nint f(void) { return x; }", "c")
    assert error.value.location == ("source.c", 3, 22)
    with pytest.raises(scop.PassError, match="no-such-pass"):
        product.module.run("no-such-pass")
    with pytest.raises(scop.PassError, match="cannot be lowered"):
        product.module.run("scop-delicm,scop-lower{budget=10}")
    assert "sum" in product.scalars
    with pytest.raises(scop.ScopError, match="needs a value"):
        product.statements[0].domain.points()


def test_files_are_utf8_in_any_locale(tmp_path):
    path = tmp_path / "accent.mlir"
    path.write_text("// café\nfunc.func @f() { return }", "utf-8")
    script = f"import scop; assert scop.load({str(path)!r}).functions == ['f']"
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", script], env=os.environ | ascii_locale, check=True)


@pytest.mark.parametrize("seed", range(40))
def test_plain_conjunctions_read_as_isl_reads_them(seed):
    """Scop reads these itself, and leaves to isl any text with parentheses."""
    choose = random.Random(seed)

    def make_sum(names):
        terms = (choose.choice(["", "2", "3 "]) + choose.choice(names) for _ in range(2))
        signs = (choose.choice([" + ", " - ", "-"]) for _ in range(2))
        return choose.choice(["", "-"]) + "".join(map(str.__add__, terms, signs)) + str(seed % 4)

    def make_chain():
        names = ["i", "j", "i'", "n"]
        signs = choose.choices(["<", "<=", ">", ">=", "<=", ">=", "="], k=choose.choice([1, 1, 2]))
        return make_sum(names) + "".join(f" {sign} {make_sum(names)}" for sign in signs)

    outputs = f"{make_sum(['i', 'n'])}, i' = {make_sum(['i', 'j'])}"
    text = f"[n] -> {{ S[i, j] -> A[{outputs}] : -4 <= i < 5 and 4 >= j > -n and {make_chain()}"
    assert scop.Map(text + " }").points(n=3) == scop.Map(text + " and (0 = 0) }").points(n=3)
