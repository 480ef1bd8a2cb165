// A compiled function that Python calls on the memory of its arrays.

#include "Jit.h"
#include "Module.h"
#include "Signature.h"
#include "llvm/Demangle/Demangle.h"

#include <csetjmp>

using namespace mlir;
using namespace mlir::scop;
using namespace mlir::scop::python;

namespace {
/// The arguments of one call.
class Call {
public:
  Call(const Signature &signature, bool isColumnMajor)
      : signature(signature), isColumnMajor(isColumnMajor),
        arguments(signature.parameters.size()) {}
  ~Call() {
    for (Argument &argument : arguments)
      PyBuffer_Release(&argument.buffer);
  }

  void pass(unsigned index, nb::handle value);
  nb::object run(Jit::Entry entry);

  static int64_t getDistance(int64_t index, char *address, int64_t fromEnd);
  [[noreturn]] static void refuse(int64_t line);

private:
  struct Argument {
    Py_buffer buffer = {};
    /// The bytes that belong to it.
    char *begin = nullptr, *end = nullptr;
    /// What a reference points to.
    uint64_t number = 0;
  };

  [[noreturn]] void reject(unsigned index, const Twine &fault) const {
    raise("ArgumentError",
          ("argument " + Twine(index + 1) + " " + fault).str());
  }
  uint64_t encode(unsigned index, nb::handle value) const;
  void borrow(unsigned index, nb::handle value);
  void passMemRef(unsigned index);
  bool enter(Jit::Entry entry, uint64_t *results);

  const Signature &signature;
  bool isColumnMajor;
  SmallVector<Argument, 12> arguments;
  SmallVector<uint64_t, 32> slots;

  /// For the bounds checks of the compiled code.
  static inline thread_local Call *current = nullptr;
  std::jmp_buf refusal;
  int64_t blamedIndex = -1, blamedLine = 0;
};

struct Kernel {
  std::string name;
  Signature signature;
  bool isColumnMajor = false;
  std::unique_ptr<Jit> jit = std::make_unique<Jit>();
  Jit::Entry entry = nullptr;
};
} // namespace

uint64_t Call::encode(unsigned index, nb::handle value) const {
  Number type = signature.parameters[index].type;
  if (type.isFloat) {
    double number;
    if (!nb::try_cast(value, number))
      reject(index, "must be a number");
    return type.bits == 64 ? llvm::bit_cast<uint64_t>(number)
                           : llvm::bit_cast<uint32_t>(float(number));
  }
  nb::object integer = nb::steal(PyNumber_Index(value.ptr()));
  PyErr_Clear();
  // LLVM's integers have no sign, so either range will do.
  if (int64_t number; integer && nb::try_cast(integer, number) &&
                      llvm::isIntN(type.bits, number))
    return number & llvm::maxUIntN(type.bits);
  if (uint64_t number; integer && nb::try_cast(integer, number) &&
                       llvm::isUIntN(type.bits, number))
    return number;
  reject(index, "must be an integer of " + Twine(type.bits) + " bits");
}

/// The type of a buffer's elements; for complex numbers, that of their parts.
static Number getElementType(const Py_buffer &buffer, bool splitsComplex) {
  StringRef format = StringRef(buffer.format).ltrim("@=<");
  unsigned bits = buffer.itemsize * 8;
  if (splitsComplex && format.consume_front("Z"))
    bits /= 2;
  if (format.size() != 1 || !StringRef("efd?bBhHiIlLqQnN").contains(format))
    return {};
  return {StringRef("efd").contains(format), bits};
}

void Call::borrow(unsigned index, nb::handle value) {
  const Parameter &parameter = signature.parameters[index];
  Argument &argument = arguments[index];
  Py_buffer &buffer = argument.buffer;
  if (PyObject_GetBuffer(value.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    reject(index, "must be an array");
  }
  Number wanted = parameter.type;
  Number given =
      getElementType(buffer, parameter.kind == Parameter::Kind::Pointer);
  unsigned bytes = llvm::divideCeil(wanted.bits, 8);
  if (bytes && (given.isFloat != wanted.isFloat || given.bits != bytes * 8))
    reject(index, "must have dtype " + wanted.describe() +
                      (given.bits ? ", not " + given.describe() : ""));
  if (bytes && reinterpret_cast<uintptr_t>(buffer.buf) % bytes != 0)
    reject(index, "must be aligned");
  if (parameter.isWritten && buffer.readonly)
    reject(index, "must be writable");

  argument.begin = argument.end = static_cast<char *>(buffer.buf);
  if (buffer.len == 0)
    return;
  argument.end += buffer.itemsize;
  for (int dim : llvm::seq(buffer.ndim))
    (buffer.strides[dim] < 0 ? argument.begin : argument.end) +=
        (buffer.shape[dim] - 1) * buffer.strides[dim];
}

/// Fills in a descriptor: two pointers, the offset, the sizes and the strides.
void Call::passMemRef(unsigned index) {
  const Parameter &parameter = signature.parameters[index];
  const Py_buffer &buffer = arguments[index].buffer;
  if (size_t(buffer.ndim) != parameter.shape.size())
    reject(index, "must have rank " + Twine(parameter.shape.size()) + ", not " +
                      Twine(buffer.ndim));
  int64_t offset =
      ShapedType::isDynamic(parameter.offset) ? 0 : parameter.offset;
  slots.append(2, reinterpret_cast<uintptr_t>(buffer.buf) -
                      offset * buffer.itemsize);
  slots.push_back(offset);
  for (auto [dim, size] : llvm::enumerate(parameter.shape)) {
    if (!ShapedType::isDynamic(size) && size != buffer.shape[dim])
      reject(index,
             "must have size " + Twine(size) + " in dimension " + Twine(dim));
    slots.push_back(buffer.shape[dim]);
  }
  if (parameter.isDense && !PyBuffer_IsContiguous(&buffer, 'C'))
    reject(index, "must be C-contiguous");
  for (auto [dim, stride] : llvm::enumerate(parameter.strides)) {
    int64_t given = buffer.strides[dim] / buffer.itemsize;
    int64_t wanted = ShapedType::isDynamic(stride) ? given : stride;
    if (buffer.shape[dim] > 1 &&
        wanted * buffer.itemsize != buffer.strides[dim])
      reject(index, "must have a stride of " + Twine(wanted) +
                        " elements in dimension " + Twine(dim));
    slots.push_back(wanted);
  }
}

void Call::pass(unsigned index, nb::handle value) {
  const Parameter &parameter = signature.parameters[index];
  Argument &argument = arguments[index];
  if (parameter.kind == Parameter::Kind::Number)
    return slots.push_back(encode(index, value));
  if (parameter.isReference && !PySequence_Check(value.ptr())) {
    argument.number = encode(index, value);
    argument.begin = reinterpret_cast<char *>(&argument.number);
    argument.end = argument.begin + llvm::divideCeil(parameter.type.bits, 8);
    return slots.push_back(reinterpret_cast<uintptr_t>(&argument.number));
  }
  borrow(index, value);
  if (parameter.kind == Parameter::Kind::MemRef)
    return passMemRef(index);
  if (!PyBuffer_IsContiguous(&argument.buffer, isColumnMajor ? 'F' : 'C'))
    reject(index, isColumnMajor ? "must be Fortran-contiguous"
                                : "must be C-contiguous");
  if (parameter.isReference && argument.begin == argument.end)
    reject(index, "must not be empty");
  slots.push_back(reinterpret_cast<uintptr_t>(argument.buffer.buf));
}

int64_t Call::getDistance(int64_t index, char *address, int64_t fromEnd) {
  current->blamedIndex = index;
  if (index < 0)
    return 0;
  Argument &argument = current->arguments[index];
  return address - (fromEnd ? argument.end : argument.begin);
}

void Call::refuse(int64_t line) {
  current->blamedLine = line;
  std::longjmp(current->refusal, 1);
}

bool Call::enter(Jit::Entry entry, uint64_t *results) {
  current = this;
  if (setjmp(refusal))
    return false;
  entry(slots.data(), results);
  return true;
}

static nb::object decode(Number type, uint64_t bits) {
  if (type.isFloat)
    return nb::float_(type.bits == 64 ? llvm::bit_cast<double>(bits)
                                      : llvm::bit_cast<float>(uint32_t(bits)));
  if (type.bits == 1)
    return nb::bool_(bits & 1);
  return type.isUnsigned ? nb::int_(bits)
                         : nb::int_(llvm::SignExtend64(bits, type.bits));
}

nb::object Call::run(Jit::Entry entry) {
  SmallVector<uint64_t, 4> results(signature.results.size());
  bool finished;
  {
    nb::gil_scoped_release unlocked;
    finished = enter(entry, results.data());
  }
  if (!finished) {
    std::string nest = "the nest at line " + std::to_string(blamedLine);
    if (blamedIndex >= 0)
      reject(blamedIndex, "does not hold all that " + nest + " accesses");
    raise("ArgumentError",
          "the arguments are outside the assumptions of " + nest +
              ", so its accesses cannot be checked; compile with "
              "check_bounds=False to run it anyway");
  }
  if (results.size() <= 1)
    return results.empty() ? nb::none()
                           : decode(signature.results[0], results[0]);
  nb::list values;
  for (auto [type, bits] : llvm::zip(signature.results, results))
    values.append(decode(type, bits));
  return nb::tuple(values);
}

static nb::object callKernel(const Kernel &kernel, nb::args values) {
  size_t count = kernel.signature.parameters.size();
  if (values.size() != count)
    raise("ArgumentError", llvm::formatv("{0} takes {1} arguments, not {2}",
                                         kernel.name, count, values.size()));
  Call call(kernel.signature, kernel.isColumnMajor);
  for (unsigned index : llvm::seq(count))
    call.pass(index, values[index]);
  return call.run(kernel.entry);
}

/// Each function that a caller could want: its symbol and its source name.
static std::vector<std::tuple<std::string, std::string>>
listFunctions(const Module &module) {
  std::vector<std::tuple<std::string, std::string>> functions;
  for (auto function : module.get().getOps<FunctionOpInterface>()) {
    auto imported = dyn_cast<LLVM::LLVMFuncOp>(*function);
    if (function.isExternal() ||
        (imported && imported.getLinkage() != LLVM::Linkage::External))
      continue;
    std::string symbol = function.getName().str();
    functions.emplace_back(
        symbol, StringRef(llvm::demangle(symbol)).split('(').first.str());
  }
  return functions;
}

/// Nests that are not regions are raised just to learn what they access.
static void addBoundsChecks(Module &module, const std::string &name) {
  constexpr llvm::StringLiteral keep = "scop.keep";
  module.get().walk([&](RegionOp region) {
    region->setAttr(keep, UnitAttr::get(region.getContext()));
  });
  if (!module.isLowered())
    module.run("scop-raise");
  SmallVector<RegionOp> regions;
  module.get().walk([&](RegionOp region) { regions.push_back(region); });
  for (RegionOp region : regions) {
    if (region->getParentOfType<FunctionOpInterface>().getName() == name)
      addBoundsCheck(region);
    if (!region->removeAttr(keep))
      region.restoreOriginal();
  }
}

static Kernel compile(const Module &original, const std::string &name,
                      bool checksBounds, bool isColumnMajor) {
  Module module = original.copy();
  ErrorCatcher errors(module.get().getContext());
  auto function = module.get().lookupSymbol<FunctionOpInterface>(name);
  if (!function || function.isExternal())
    raise("CompileError", "the module defines no function " + name);
  FailureOr<Signature> signature = getSignature(function);
  if (failed(signature))
    errors.raiseErrors("CompileError", "");

  for (Operation &op : *module.get().getBody())
    if (auto symbol = dyn_cast<FunctionOpInterface>(op))
      symbol.setVisibility(symbol == function
                               ? SymbolTable::Visibility::Public
                               : SymbolTable::Visibility::Private);
  module.run("symbol-dce");
  if (checksBounds)
    addBoundsChecks(module, name);
  module.run("scop-to-llvm");

  Kernel kernel{name, *signature, isColumnMajor};
  std::pair<StringRef, void *> symbols[] = {
      {distanceName, reinterpret_cast<void *>(Call::getDistance)},
      {refuseName, reinterpret_cast<void *>(Call::refuse)}};
  std::string fault = "LLVM failed on the code";
  if (!runSafely([&] {
        if (llvm::Error error = kernel.jit->compile(module.get(), name, symbols)
                                    .moveInto(kernel.entry))
          fault = llvm::toString(std::move(error));
      }))
    (void)kernel.jit.release(); // It may be in no state to be destroyed.
  if (!kernel.entry)
    errors.raiseErrors("CompileError", fault);
  return kernel;
}

static std::string describe(const Kernel &kernel) {
  auto parts = llvm::map_to_vector(
      kernel.signature.parameters, [](const Parameter &parameter) {
        std::string type =
            parameter.type.bits ? parameter.type.describe() : "any";
        if (parameter.kind == Parameter::Kind::Number || parameter.isReference)
          return type;
        return (parameter.isWritten ? "" : "const ") + type + "[]";
      });
  return "<scop.Kernel " + kernel.name + "(" + llvm::join(parts, ", ") + ")>";
}

void python::bindKernel(nb::module_ &core, nb::class_<Module> &module) {
  nb::class_<Kernel>(core, "Kernel",
                     "A compiled function. It works on arrays in place, and "
                     "runs without the GIL.")
      .def("__call__", callKernel)
      .def("__repr__", describe)
      .def_ro("name", &Kernel::name);
  module.def("functions", listFunctions).def("compile", compile);
}
