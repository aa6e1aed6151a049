#ifndef SLOPROBE_SLO_STORE_OFFLINE_H_
#define SLOPROBE_SLO_STORE_OFFLINE_H_

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "slo/archive.h"

// The store as commands use it. Every error names the folder or file, and the cause.
namespace sloprobe::slo {

// Adds the histories in `folder`, as of one moment, to `archive`. It changes nothing on disk and
// works while a server runs. NotFound if there is no store, DataLoss if it is damaged.
absl::Status LoadStore(const std::string& folder, Archive& archive);

// Takes the folder for itself, making it if need be, loads it, and calls `edit`. If that succeeds,
// it writes all that `edit` changed in one transaction. After any error the store is as it was.
// Refuses a folder that a server holds, before it calls `edit`.
absl::Status EditStore(const std::string& folder,
                       const std::function<absl::Status(Archive&)>& edit);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_OFFLINE_H_
