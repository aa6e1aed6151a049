#include "config/keys/module_catalog.h"

#include <optional>
#include <utility>

#include "base/text.h"
#include "config/address.h"
#include "config/keys/masking.h"
#include "config/keys/probe_keys.h"
#include "config/module_files.h"
#include "config/target_rules.h"
#include "config/yaml/parse.h"
#include "config/yaml/write.h"

namespace sloprobe::config {
namespace {

constexpr std::string_view kBuiltInModules = R"(
http_2xx: {prober: http, http: {preferred_ip_protocol: ip4}}
tcp_connect: {prober: tcp, tcp: {preferred_ip_protocol: ip4}}
tls_connect: {prober: tcp, tcp: {preferred_ip_protocol: ip4, tls: true}}
grpc_health: {prober: grpc, grpc: {preferred_ip_protocol: ip4}}
grpc_tls_health: {prober: grpc, grpc: {preferred_ip_protocol: ip4, tls: true}}
icmp: {prober: icmp, icmp: {preferred_ip_protocol: ip4}}
websocket: {prober: websocket, websocket: {preferred_ip_protocol: ip4}}
)";

// Reads `block` as that of the prober that its key names.
void ReadProbeInto(const yaml::Value& block, bool http3_available, Module& module) {
  const std::string_view prober = block.key();
  if (prober == "http") module.probe = ReadHttpProbe(block, http3_available, module.unsupported);
  if (prober == "tcp") module.probe = ReadTcpProbe(block);
  if (prober == "unix") module.probe = ReadUnixProbe(block);
  if (prober == "dns") module.probe = ReadDnsProbe(block);
  if (prober == "icmp") module.probe = ReadIcmpProbe(block);
  if (prober == "grpc") module.probe = ReadGrpcProbe(block);
  if (prober == "websocket") module.probe = ReadWebsocketProbe(block);
}

void CheckUnusedBlock(const yaml::Value& block, bool http3_available) {
  Module unused;
  const auto flaws =
      block.problems().CatchFlaws([&] { ReadProbeInto(block, http3_available, unused); });
  for (const auto& [place, key, message] : flaws) block.problems().Warn(place, key, message);
}

}  // namespace

std::vector<yaml::Value> ProberBlocks(yaml::Fields& fields) {
  std::vector<yaml::Value> blocks;
  for (const std::string_view prober : kProberNames) {
    if (const yaml::Value block = fields[prober]) blocks.push_back(block);
  }
  return blocks;
}

std::vector<std::string> ReadModuleNames(const yaml::Value& value, const ModuleMap& modules) {
  for (const yaml::Value& name : value.Items()) name.Check(CheckModuleName(name.Word(), modules));
  return value.Words();
}

ModuleCatalog::ModuleCatalog(const yaml::Value& modules, bool http3_available, yaml::Arena& arena)
    : http3_available_(http3_available), has_modules_key_(modules.written()), arena_(arena) {
  for (const yaml::Value& module : modules.Entries()) Define(module, /*built_in=*/false);
  const yaml::Value built_in(
      yaml::Parse(std::string(kBuiltInModules), "built-in", arena, modules.problems()),
      modules.problems());
  for (const yaml::Value& module : built_in.Entries()) {
    if (!definitions_.contains(module.key())) Define(module, /*built_in=*/true);
  }
  if (has_modules_key_ && definitions_.at("http_2xx").built_in) {
    modules.Warn(
        "hides the built-in modules from /probe, so module=http_2xx, its default, answers 400; "
        "define http_2xx here if it is called for");
  }
}

void ModuleCatalog::Define(const yaml::Value& value, bool built_in) {
  const size_t earlier_errors = value.problems().error_count();
  if (value.key().empty() || !IsPrintable(value.key())) value.Error("is not a name for a module");
  // What blackbox_exporter loads, and only then fails on, must not stop the other modules.
  std::shared_ptr<Module> module;
  const auto flaws = value.problems().CatchFlaws([&] { module = Read(value.key(), value); });
  if (!module->unsupported.empty()) {
    value.Warn("this module cannot run, so /probe answers 501: {}", module->unsupported);
  }
  for (const auto& [place, key, message] : flaws) {
    value.problems().Warn(place, key,
                          fmt::format("{}; module {} cannot run, so /probe answers 501", message,
                                      Quote(value.key())));
    if (module->unsupported.empty()) module->unsupported = fmt::format("{}: {}", key, message);
  }
  const bool valid = value.problems().error_count() == earlier_errors;
  definitions_.emplace(value.key(), Definition{value.node(), module, built_in, valid});
}

std::shared_ptr<Module> ModuleCatalog::Read(std::string_view name, const yaml::Value& value) const {
  auto module = std::make_shared<Module>();
  module->name = name;
  module->masked_yaml = MaskedYaml(*value.node());

  yaml::Fields fields(value);
  if (value.node()->entries().empty()) return module;
  const std::optional<size_t> prober = fields["prober"].Required("http").OneOf(kProberNames);
  const yaml::Value timeout = fields["timeout"];
  module->timeout = (timeout.Word().starts_with('-') ? timeout.Lenient() : timeout).Span();
  if (module->timeout == Duration::zero()) module->timeout.reset();
  if (prober) ReadProbeInto(fields[kProberNames[*prober]], http3_available_, *module);
  for (const yaml::Value& block : ProberBlocks(fields)) {
    if (block.key() != ProberName(*module)) CheckUnusedBlock(block, http3_available_);
  }
  module->files = FilesOf(*module);
  return module;
}

ModuleMap ModuleCatalog::ForProbeRoute() const {
  ModuleMap modules;
  for (const auto& [name, definition] : definitions_) {
    if (definition.built_in != has_modules_key_) modules.emplace(name, definition.module);
  }
  return modules;
}

ModuleMap ModuleCatalog::All() const {
  ModuleMap modules;
  for (const auto& [name, definition] : definitions_) modules.emplace(name, definition.module);
  return modules;
}

std::shared_ptr<const Module> ModuleCatalog::Variant(std::string_view name,
                                                     std::span<const yaml::Node* const> blocks,
                                                     yaml::Problems& problems) {
  const Definition& definition = definitions_.at(name);
  if (!definition.valid) return nullptr;
  if (blocks.empty()) return definition.module;

  std::string request = Quote(name);
  for (const yaml::Node* block : blocks) request += "---\n" + yaml::Write(*block);
  if (const auto known = variants_.find(request); known != variants_.end()) return known->second;

  const yaml::Node* node = definition.node;
  for (const yaml::Node* block : blocks) {
    node = arena_.Overlay(*node, *Wrap(ProberName(*definition.module), *block));
  }
  const size_t earlier_errors = problems.error_count();
  std::shared_ptr<const Module> module = Read(name, yaml::Value(*node, problems));
  if (problems.error_count() != earlier_errors) return nullptr;
  variants_.emplace(std::move(request), module);
  return module;
}

void ModuleCatalog::CheckAlone(const yaml::Value& block) {
  const yaml::Node* node = block.node();
  if (block.key() == "dns") {
    node = arena_.Overlay(*Wrap("query_name", *arena_.Scalar(block.place(), ".")), *node);
  }
  Module unused;
  ReadProbeInto(yaml::Value(*Wrap(block.key(), *node), block.problems()).Entries().front(),
                http3_available_, unused);
}

const yaml::Node* ModuleCatalog::Wrap(std::string_view key, const yaml::Node& value) {
  const yaml::Entry entry = {arena_.Scalar(value.place, key), &value};
  return arena_.Map(value.place, {&entry, 1});
}

}  // namespace sloprobe::config
