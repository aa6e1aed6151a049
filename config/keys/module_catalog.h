#ifndef SLOPROBE_CONFIG_KEYS_MODULE_CATALOG_H_
#define SLOPROBE_CONFIG_KEYS_MODULE_CATALOG_H_

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "config/config.h"
#include "config/yaml/reader.h"

namespace sloprobe::config {

// Whether a module of `prober` reads the block `key`. A journey's steps share its `http` block.
bool TakesBlock(std::string_view prober, std::string_view key);

// The blocks (`http`, `tcp`, ...) that `fields` has.
std::vector<yaml::Value> ProberBlocks(yaml::Fields& fields);

// A list of names, each of which `modules` must have.
std::vector<std::string> ReadModuleNames(const yaml::Value& value, const ModuleMap& modules);

// The modules of one load, the files' and the built-in ones, and their variants with a target's
// blocks laid over them. The arena and the nodes must outlive it.
class ModuleCatalog {
 public:
  ModuleCatalog(const yaml::Value& modules, bool http3_available, yaml::Arena& arena);

  // What /probe may use.
  ModuleMap ForProbeRoute() const;
  // What targets may use.
  ModuleMap All() const;

  // The module `name`, which must exist, with `blocks` of its own prober laid over it in turn. A
  // `journey` block makes a journey of an http module.
  // Equal requests share one object. Null if it has errors, which go to `problems`.
  std::shared_ptr<const Module> Variant(std::string_view name, std::span<const yaml::Value> blocks,
                                        yaml::Problems& problems);

  // Reports what is wrong with a block whatever module it is laid over.
  void CheckAlone(const yaml::Value& block);

 private:
  struct Definition {
    const yaml::Node* node;
    std::shared_ptr<const Module> module;
    bool built_in;
    bool valid;
  };

  void Define(const yaml::Value& value, bool built_in);
  std::shared_ptr<Module> Read(std::string_view name, const yaml::Value& value) const;
  void ReadProbeInto(std::string_view prober, yaml::Fields& fields, Module& module) const;
  void CheckUnusedBlock(const yaml::Value& block, yaml::Fields& fields) const;

  bool http3_available_;
  bool has_modules_key_;
  yaml::Arena& arena_;
  std::map<std::string_view, Definition> definitions_;
  std::unordered_map<std::string, std::shared_ptr<const Module>> variants_;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_MODULE_CATALOG_H_
