#pragma once

#include "storage/file_system.h"

namespace skep::storage {

/// Some bytes of a file, as a file called `path`. Fails if `whole` lacks any of them.
std::unique_ptr<InputFile> slice_of(std::unique_ptr<InputFile> whole, uint64_t offset,
                                    uint64_t size, std::string path);

}  // namespace skep::storage
