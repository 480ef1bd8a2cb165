// Calls a kernel in a shared library once for each line of standard input, and
// prints a hash of each buffer afterwards. A line holds:
//   4 sizes, and the number of buffers;
//   for each buffer: its type, its length, whether it ends (e) or begins (b) at
//   an inaccessible page, and whether it is random (r) or also has many zeros,
//   of both signs, and ties (s);
//   for each of 8 arrays: its buffer, its first element there, its rank, its
//   sizes and its strides.
#include <dlfcn.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NumSizes = 4, NumArrays = 8, MaxRank = 3 };

// A memref's descriptor: the strides directly follow the sizes.
typedef struct {
  void *allocated, *data;
  long offset, sizesAndStrides[2 * MaxRank];
} View;

typedef struct {
  char kind, *mapping, *data;
  long elementBytes, length;
  size_t page, usableBytes;
} Buffer;

typedef void Kernel(long, long, long, long, View *, View *, View *, View *,
                    View *, View *, View *, View *);

static void fail(const char *message) {
  fprintf(stderr, "harness: %s\n", message);
  exit(2);
}

static long readNumber(long limit) {
  long number;
  if (scanf("%ld", &number) != 1 || number < 0 || number > limit)
    fail("malformed call");
  return number;
}

static void fill(Buffer *buffer, uint64_t state, int isSparse) {
  for (long i = 0; i < buffer->length; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    double fraction = (double)(state >> 11) * 0x1p-52 - 1;
    uint64_t bits = state ^ state >> 32;
    if (isSparse && state >> 40 & 1) {
      bits %= 3;
      fraction = copysign(bits == 2 ? 0.5 : 0, fraction);
    }
    if (buffer->kind != 'f')
      memcpy(buffer->data + i * buffer->elementBytes, &bits,
             buffer->elementBytes);
    else if (buffer->elementBytes == sizeof(float))
      ((float *)buffer->data)[i] = (float)fraction;
    else
      ((double *)buffer->data)[i] = fraction;
  }
}

static Buffer readBuffer(long index) {
  Buffer buffer = {.page = sysconf(_SC_PAGESIZE)};
  char side, contents;
  if (scanf(" %c%ld %ld %c %c", &buffer.kind, &buffer.elementBytes,
            &buffer.length, &side, &contents) != 5)
    fail("malformed buffer");
  buffer.elementBytes /= 8;
  size_t bytes = buffer.length * buffer.elementBytes, page = buffer.page;
  buffer.usableBytes = (bytes + page - 1) / page * page;
  buffer.mapping = mmap(NULL, buffer.usableBytes + 2 * page, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (buffer.mapping == MAP_FAILED ||
      mprotect(buffer.mapping + page, buffer.usableBytes,
               PROT_READ | PROT_WRITE))
    fail("cannot map a buffer");
  buffer.data =
      buffer.mapping + page + (side == 'e' ? buffer.usableBytes - bytes : 0);
  fill(&buffer, index + 1, contents == 's');
  return buffer;
}

static View readView(const Buffer *buffers, long numBuffers) {
  const Buffer *buffer = &buffers[readNumber(numBuffers - 1)];
  char *data = buffer->data + readNumber(buffer->length) * buffer->elementBytes;
  View view = {data, data, 0, {0}};
  long rank = readNumber(MaxRank);
  for (long i = 0; i < 2 * rank; i++)
    view.sizesAndStrides[i] = readNumber(INT32_MAX);
  return view;
}

// Covers the whole of the buffer's pages, to catch writes on its unfenced side.
// No compiler keeps the sign or payload of a NaN, so those are made alike.
static uint64_t hashBuffer(Buffer *buffer) {
  for (long i = 0; buffer->kind == 'f' && i < buffer->length; i++) {
    float *floats = (float *)buffer->data;
    double *doubles = (double *)buffer->data;
    if (buffer->elementBytes == sizeof(float) && isnan(floats[i]))
      floats[i] = NAN;
    if (buffer->elementBytes == sizeof(double) && isnan(doubles[i]))
      doubles[i] = NAN;
  }
  uint64_t hash = 0;
  for (size_t at = 0; at < buffer->usableBytes; at += sizeof hash) {
    uint64_t word;
    memcpy(&word, buffer->mapping + buffer->page + at, sizeof word);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 29;
  }
  return hash;
}

int main(int argc, char **argv) {
  if (argc != 3)
    fail("usage: harness LIBRARY KERNEL < CALLS");
  char symbol[128];
  snprintf(symbol, sizeof symbol, "_mlir_ciface_%s", argv[2]);
  void *library = dlopen(argv[1], RTLD_NOW);
  Kernel *kernel = library ? (Kernel *)dlsym(library, symbol) : NULL;
  if (!kernel)
    fail(dlerror());

  long n[NumSizes];
  while (scanf("%ld %ld %ld %ld", n, n + 1, n + 2, n + 3) == NumSizes) {
    Buffer buffers[NumArrays];
    View views[NumArrays], *v = views;
    long numBuffers = readNumber(NumArrays);
    for (long i = 0; i < numBuffers; i++)
      buffers[i] = readBuffer(i);
    for (int i = 0; i < NumArrays; i++)
      views[i] = readView(buffers, numBuffers);

    kernel(n[0], n[1], n[2], n[3], v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6,
           v + 7);

    for (Buffer *buffer = buffers; buffer < buffers + numBuffers; buffer++) {
      printf("%016" PRIx64 " ", hashBuffer(buffer));
      munmap(buffer->mapping, buffer->usableBytes + 2 * buffer->page);
    }
    // A crash in the next call must not lose this line.
    printf("\n");
    fflush(stdout);
  }
}
