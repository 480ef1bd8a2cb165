// Indices as data: in memory, in sums, and as the sizes and subscripts of a sparse matrix.
!table = memref<?x?xindex>
!list = memref<?xindex>

func.func @product(%a: !table, %c: !table) attributes {no_inline} {
  linalg.generic {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                     affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %a : !table, !table) outs(%c : !table) {
  ^bb0(%x: index, %y: index, %sum: index):
    %term = arith.muli %x, %y : index
    %next = arith.addi %sum, %term : index
    linalg.yield %next : index
  }
  return
}

func.func @gather(%n: index, %starts: !list, %a: !table, %c: !table) attributes {no_inline} {
  affine.for %j = 0 to %n {
    affine.for %i = 0 to %n {
      %first = affine.load %starts[%i] : !list
      %one = arith.constant 1 : index
      %sum = scf.for %k = %first to %n step %one iter_args(%old = %j) -> index {
        %row = memref.load %starts[%k] : !list
        %term = memref.load %a[%row, %j] : !table
        %next = arith.addi %old, %term : index
        scf.yield %next : index
      }
      %old = affine.load %c[%i, %j] : !table
      %new = arith.xori %old, %sum : index
      affine.store %new, %c[%i, %j] : !table
    }
  }
  return
}

func.func @main() {
  %n = arith.constant 75 : index
  %a = memref.alloc(%n, %n) : !table
  %c = memref.alloc(%n, %n) : !table
  %starts = memref.alloc(%n) : !list
  affine.for %i = 0 to 75 {
    %start = affine.apply affine_map<(i) -> (i * 31 mod 75)>(%i)
    affine.store %start, %starts[%i] : !list
    affine.for %j = 0 to 75 {
      %value = affine.apply affine_map<(i, j) -> ((i * 7 + j * 3) mod 11)>(%i, %j)
      affine.store %value, %a[%i, %j] : !table
      affine.store %j, %c[%i, %j] : !table
    }
  }
  call @product(%a, %c) : (!table, !table) -> ()
  call @gather(%n, %starts, %a, %c) : (index, !list, !table, !table) -> ()
  affine.for %i = 0 to 75 {
    affine.for %j = 0 to 75 {
      %value = affine.load %c[%i, %j] : !table
      vector.print %value : index
    }
  }
  return
}
