import subprocess

import pytest
import scop

ONTO_C = "{ Init[i, j] -> C[i, j]; Add[i, j, k] -> C[i, j] }"


def test_accumulator_forbids_interchange_until_it_is_mapped(product, refused, same_bits):
    _, j, k = product.loops
    with refused(product, r"through sum .*Add\[0, 0, 0\].*Init\[0, 0\].* for n = 2"):
        product.interchange(j, k)
    product.map_scalar("sum", ONTO_C)
    product.interchange(j, k)
    assert (k.depth, j.depth) == (1, 2)
    assert "Add(c0, c2, c1)" in str(product)
    same_bits(product)


def test_a_private_scalar_is_no_obstacle(product, same_bits):
    i, j, _ = product.loops
    product.interchange(i, j)
    strips = product.tile([j, i], [4, 5])
    assert [loop.depth for loop in (*strips, j, i)] == [0, 1, 2, 3]
    product.parallelize(strips[0])
    product.unroll_and_jam(j, 2)
    product.vectorize(i, 4)
    assert (strips[0].is_parallel, j.copies, i.lanes) == (True, 2, 4)
    same_bits(product)


def test_tile_pack_and_promote(product, same_bits):
    i, j, k = product.loops
    product.map_scalar("sum", ONTO_C)
    product.tile([k, j], [8, 8])
    product.reorder([product.loops[1], product.loops[2], i])
    product.pack(i, "B")
    assert any(array.is_buffer for array in product.arrays)
    product.vectorize(j, 4)
    product.promote_accumulators()
    assert product.scalars
    same_bits(product)


def test_pack_refuses_what_the_loop_writes(sweeps, refused):
    with refused(sweeps, "that the loop writes"):
        sweeps.pack(sweeps.loops[0], "A")


def test_marks_need_independent_iterations(product, sweeps, refused):
    with refused(product, r"c2 carries the dependence through sum: Add\[0, 0, 0\]"):
        product.vectorize(product.loops[2], 4)
    with refused(sweeps, "c0 carries the dependence through A"):
        sweeps.parallelize(sweeps.loops[0])
    with refused(sweeps, "c1 carries"):
        sweeps.unroll_and_jam(sweeps.loops[1], 2)
    with refused(product, "power of two"):
        product.vectorize(product.loops[1], 3)


def test_skewing_allows_tiles_and_a_wavefront(sweeps, refused, same_bits):
    i, j = sweeps.loops
    with refused(sweeps, r"through A would break: Sweep\[.*\] must run before Sweep\["):
        sweeps.tile([i, j], [4, 4])
    j = sweeps.skew(j, i)
    tiled = sweeps.copy()
    tiled.tile([i, j], [4, 4])
    same_bits(tiled)
    sweeps.skew(i, j)
    sweeps.vectorize(j, 4)
    same_bits(sweeps)


def test_shift_fuse_distribute_reverse(sweeps, refused, same_bits):
    _, square, step = sweeps.tree
    with refused(sweeps, r"Square\[1\] must run before Step\[0\]"):
        sweeps.fuse(square, step)
    fused = sweeps.fuse(square, sweeps.shift(step, 1))
    assert [child.name for child in fused.children] == ["Square", "Step"]
    same_bits(sweeps)
    with refused(sweeps, "through X"):
        sweeps.reverse(fused)
    sweeps.distribute(fused)
    sweeps.reverse(fused)
    assert len(sweeps.tree) == 3
    same_bits(sweeps)


def test_loops_must_be_related(sweeps, product, refused):
    sweep, square, _ = sweeps.tree
    with refused(sweeps, "one within another"):
        sweeps.interchange(square, sweep.children[0])
    with refused(sweeps, "same loops around"):
        sweeps.fuse(square, square)
    with refused(sweeps, "positive tile size"):
        sweeps.tile([square], [0])
    with refused(sweeps, "another region"):
        sweeps.reverse(product.loops[0])


def test_schedule_round_trips(product):
    before = str(product.module)
    product.set_schedule(product.schedule)
    assert str(product.module) == before


def test_schedule_from_an_isl_tree(sweeps, same_bits):
    sweeps.set_schedule(
        """{
        domain: "{ Sweep[i, j]; Square[i]; Step[i] }",
        child: { schedule: "[{ Sweep[i, j] -> [i]; Square[i] -> [i]; Step[i] -> [i + 1] },
                             { Sweep[i, j] -> [j]; Square[i] -> [0]; Step[i] -> [1] }]" } }
    """.replace("\n", " ")
    )
    assert len(sweeps.tree) == 1
    same_bits(sweeps)


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("Sweep[i, j] -> [0, j, i]", "through A would break"),
        ("Sweep[i, j] -> [0, i, 0]", "one time of its own"),
        ("Sweep[i] -> [0, i, 0]", "from 2 dimensions"),
        ("Other[i, j] -> [0, i, j]", "leaves out Sweep"),
        ("Sweep[i, j] -> [0, i * j]", "neither a relation nor"),
    ],
)
def test_bad_schedules(sweeps, refused, sweep, message):
    with refused(sweeps, message):
        sweeps.set_schedule(f"{{ {sweep}; Square[i] -> [1, i, 0]; Step[i] -> [2, i, 0] }}")


def test_expand_into_a_new_array(product, refused, same_bits):
    product.create_array("T", "f64", 1)
    accesses = [access for access in product.accesses if access.storage == "sum"]

    def move(subscript):
        product.set_accesses(
            {
                each: f"{each.relation.split('->')[0]} -> T[{subscript(each)}] }}"
                for each in accesses
            }
        )

    with refused(product, "would no longer read the value"):
        move(lambda each: "i" if each.statement.name == "Store" else "j")
    move(lambda each: "j")
    assert product.statements["Store"].accesses[0].original == "{ Store[i, j] -> sum[] }"
    product.interchange(*product.loops[1:])
    same_bits(product)


def test_bad_relations(product, refused):
    read = product.statements["Add"].accesses[1]
    with refused(product, r"Add\["):
        product.set_access(read, "{ Add[i, j, k] -> A[k, i] }")
    with refused(product, "no array or scalar Z"):
        product.set_access(read, "{ Add[i, j, k] -> Z[i] }")
    with refused(product, "expected a relation from Add"):
        product.set_access(read, "{ Add[i] -> A[i, i] }")
    with refused(product, r"Init\["):
        product.map_scalar("sum", "{ Init[i, j] -> C[j, i]; Add[i, j, k] -> C[j, i] }")
    with refused(product, r"final value of C, as in \{ Store\[.*\] -> Init\["):
        product.map_scalar("sum", "{ Init[i, j] -> C[i, 0]; Add[i, j, k] -> C[i, 0] }")
    with refused(product, "one array"):
        product.map_scalar("sum", "{ Init[i, j] -> C[i] }")


def test_a_schedule_edited_by_hand_is_checked(sweeps, tmp_path):
    path = tmp_path / "saved.mlir"
    sweeps.module.save(path)
    text = path.read_text()

    def run_edited(old, new):
        assert old in text
        path.write_text(text.replace(old, new, 1))
        command = [scop.scop_opt(), path, "--scop-to-llvm"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert run_edited('"{ Step[i] -> [i] }"', '"{ Step[i] -> [-i] }"').returncode == 0
    assert "Step(-c0)" in str(scop.load(path).regions[0])
    result = run_edited('"{ Sweep[i, j] -> [i, j] }"', '"{ Sweep[i, j] -> [j, i] }"')
    assert result.returncode == 1
    assert "Sweep[1, 2] must run before Sweep[2, 1]" in result.stderr
    with pytest.raises(scop.ParseError, match="illegal schedule"):
        scop.load(path)
    assert "carries" in run_edited("loop {", "loop parallel {").stderr
