#include "config/keys/module_catalog.h"

#include <algorithm>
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

}  // namespace

bool TakesBlock(std::string_view prober, std::string_view key) {
  return key == prober || (prober == "journey" && key == "http");
}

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
  if (prober) ReadProbeInto(kProberNames[*prober], fields, *module);
  for (const yaml::Value& block : ProberBlocks(fields)) {
    if (!TakesBlock(ProberName(*module), block.key())) CheckUnusedBlock(block, fields);
  }
  module->files = FilesOf(*module);
  return module;
}

void ModuleCatalog::ReadProbeInto(std::string_view prober, yaml::Fields& fields,
                                  Module& module) const {
  const yaml::Value block = fields[prober];
  if (prober == "http") module.probe = ReadHttpProbe(block, http3_available_, module.unsupported);
  if (prober == "tcp") module.probe = ReadTcpProbe(block);
  if (prober == "unix") module.probe = ReadUnixProbe(block);
  if (prober == "dns") module.probe = ReadDnsProbe(block);
  if (prober == "icmp") module.probe = ReadIcmpProbe(block);
  if (prober == "grpc") module.probe = ReadGrpcProbe(block);
  if (prober == "websocket") module.probe = ReadWebsocketProbe(block);
  if (prober == "journey") {
    module.probe =
        ReadJourneyProbe(block, fields["http"], http3_available_, arena_, module.unsupported);
  }
}

void ModuleCatalog::CheckUnusedBlock(const yaml::Value& block, yaml::Fields& fields) const {
  Module unused;
  const auto flaws =
      block.problems().CatchFlaws([&] { ReadProbeInto(block.key(), fields, unused); });
  for (const auto& [place, key, message] : flaws) block.problems().Warn(place, key, message);
  if (block.key() == "journey") block.Warn("has no effect without `prober: journey`");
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
                                                     std::span<const yaml::Value> blocks,
                                                     yaml::Problems& problems) {
  const Definition& definition = definitions_.at(name);
  if (!definition.valid) return nullptr;
  if (blocks.empty()) return definition.module;

  std::string request = Quote(name);
  for (const yaml::Value& block : blocks) {
    request += fmt::format("--- {}\n{}", block.key(), yaml::Write(*block.node()));
  }
  if (const auto known = variants_.find(request); known != variants_.end()) return known->second;

  const yaml::Node* node = definition.node;
  for (const yaml::Value& block : blocks)
    node = arena_.Overlay(*node, *arena_.MapOfOne(block.key(), *block.node()));
  std::string own_name(name);
  if (ProberName(*definition.module) == "http" &&
      std::ranges::count(blocks, "journey", &yaml::Value::key) > 0) {
    node = arena_.Overlay(
        *node, *arena_.MapOfOne("prober", *arena_.Scalar(blocks.back().place(), "journey")));
    own_name = name == "http_2xx" ? "journey" : own_name + "+journey";
  }
  const size_t earlier_errors = problems.error_count();
  std::shared_ptr<const Module> module = Read(own_name, yaml::Value(*node, problems));
  if (problems.error_count() != earlier_errors) return nullptr;
  variants_.emplace(std::move(request), module);
  return module;
}

void ModuleCatalog::CheckAlone(const yaml::Value& block) {
  const yaml::Node* node = block.node();
  if (block.key() == "dns") {
    node =
        arena_.Overlay(*arena_.MapOfOne("query_name", *arena_.Scalar(block.place(), ".")), *node);
  }
  if (block.key() == "journey") {
    const yaml::Node* step = arena_.MapOfOne("name", *arena_.Scalar(block.place(), "any"));
    node =
        arena_.Overlay(*arena_.MapOfOne("steps", *arena_.List(block.place(), {&step, 1})), *node);
  }
  Module unused;
  yaml::Fields fields(yaml::Value(*arena_.MapOfOne(block.key(), *node), block.problems()));
  ReadProbeInto(block.key(), fields, unused);
}

}  // namespace sloprobe::config
