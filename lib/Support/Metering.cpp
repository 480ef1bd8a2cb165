// Makes isl's count of operations a measure of its time and its memory.
//
// isl counts each allocation and each pivot as one operation, whatever its
// size. The linker sends isl's calls of the functions below through here, where
// large ones pay more.

#include "ScopDialect/Support/Metering.h"

#include <cstring>
#include <isl/mat.h>

using namespace mlir;

/// So a budget bounds all that isl allocates.
static constexpr size_t bytesPerOperation = 128;
/// A pivot on a tableau of so many numbers, or the work on so many in the rows
/// that it changes, takes as long as an allocation and its use.
static constexpr size_t numbersPerOperation = 128, changesPerOperation = 8;
/// Numbers beyond 32 bits can take a thousand times as long as others.
static constexpr size_t operationsPerLargeNumber = 8;

/// Takes them off the limit, for which zero means none.
static void charge(isl_ctx *ctx, size_t operations) {
  if (operations == 0)
    return;
  if (size_t limit = isl_ctx_get_max_operations(ctx))
    isl_ctx_set_max_operations(ctx, limit - std::min(limit - 1, operations));
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
/// Numbers, which are a word each.
struct isl_blk {
  size_t size;
  uint64_t *data;
};

int isl_ctx_next_operation(isl_ctx *ctx);
isl_ctx *__real_isl_mat_get_ctx(isl_mat *matrix);
int isl_sioimath_is_big(uint64_t number);
void *__real_isl_malloc_or_die(isl_ctx *ctx, size_t size);
void *__real_isl_realloc_or_die(isl_ctx *ctx, void *memory, size_t size);
isl_blk __real_isl_blk_alloc(isl_ctx *ctx, size_t count);
void __real_isl_seq_normalize(isl_ctx *ctx, uint64_t *row, unsigned length);

void *__wrap_isl_malloc_or_die(isl_ctx *ctx, size_t size) {
  charge(ctx, size / bytesPerOperation);
  return __real_isl_malloc_or_die(ctx, size);
}

/// Also faster than glibc's `calloc`, which passes over the thread's cache.
void *__wrap_isl_calloc_or_die(isl_ctx *ctx, size_t count, size_t size) {
  void *memory = __wrap_isl_malloc_or_die(ctx, count * size);
  return memory ? std::memset(memory, 0, count * size) : nullptr;
}

void *__wrap_isl_realloc_or_die(isl_ctx *ctx, void *memory, size_t size) {
  charge(ctx, size / bytesPerOperation);
  return __real_isl_realloc_or_die(ctx, memory, size);
}

/// Matrices and tableaus often reuse a block, and so allocate nothing.
isl_blk __wrap_isl_blk_alloc(isl_ctx *ctx, size_t count) {
  charge(ctx, count * sizeof(uint64_t) / bytesPerOperation);
  return __real_isl_blk_alloc(ctx, count);
}

/// A pivot begins with this. Its own calls are out of the linker's reach.
isl_ctx *__wrap_isl_mat_get_ctx(isl_mat *matrix) {
  isl_ctx *ctx = __real_isl_mat_get_ctx(matrix);
  if (ctx)
    charge(ctx, size_t(isl_mat_rows(matrix)) * isl_mat_cols(matrix) /
                    numbersPerOperation);
  return ctx;
}

/// A pivot calls this on each row that it changes. The denominator is first.
void __wrap_isl_seq_normalize(isl_ctx *ctx, uint64_t *row, unsigned length) {
  bool isLarge = length != 0 && isl_sioimath_is_big(row[0]);
  charge(ctx, isLarge ? length * operationsPerLargeNumber
                      : length / changesPerOperation);
  __real_isl_seq_normalize(ctx, row, length);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

/// isl does not tell its count, but it does say whether that is below a limit.
static uint64_t findOperationsLeft(const scop::IslContext &isl) {
  if (isl.hasFailed())
    return 0;
  isl_ctx *ctx = isl.get().get();
  uint64_t limit = isl_ctx_get_max_operations(ctx), left = 0;
  for (uint64_t step = llvm::bit_floor(limit); step != 0; step /= 2) {
    if (left + step >= limit)
      continue;
    isl_ctx_set_max_operations(ctx, limit - left - step);
    if (isl_ctx_next_operation(ctx) == 0)
      left += step;
  }
  isl_ctx_set_max_operations(ctx, limit);
  isl_ctx_reset_error(ctx);
  return left;
}

uint64_t scop::deduct(uint64_t budget, const IslContext &isl, uint64_t share) {
  return budget == 0
             ? 0
             : std::max<uint64_t>(budget - share + findOperationsLeft(isl), 1);
}
