#include "ui/document/grouping.h"

#include "core/diagram/diagram_file.h"
#include "core/diagram/hierarchy.h"
#include "ui/document/levels.h"
#include "ui/document/surrogate_files.h"

namespace understudy::edits {
namespace {

namespace fs = std::filesystem;

/// Whether `file` is the diagram's own, or that of a subsystem in it.
bool includes(const Diagram& diagram, const fs::path& file, const Registry& registry)
{
    std::error_code missing;
    bool found = fs::equivalent(diagram.file, file, missing);
    visitBlocks(diagram, registry, [&](const Visit& visit) {
        found = found || (visit.inner && fs::equivalent(visit.inner->file, file, missing));
    });
    return found;
}

/// With the file that its paths start beside.
Diagram copyOfInner(const Diagram& diagram, const Block& subsystem, const Registry& registry)
{
    Diagram inner = *innerDiagram({subsystem, registry.typeOf(subsystem), {{}, diagram.file.parent_path()}});
    if (inner.file.empty())
        inner.file = diagram.file;
    return inner;
}

std::string written(const fs::path& file, const Diagram& diagram)
{
    return diagram.file.empty() ? fs::absolute(file) : fs::proximate(file, fs::absolute(diagram.file).parent_path());
}

} // namespace

void embed(Diagram& diagram, const std::string& subsystem, const Registry& registry)
{
    embedInner(*diagram.find(subsystem), diagram.file.parent_path(), registry);
}

void moveToFile(Diagram& diagram, const std::string& subsystem, const fs::path& file, const Registry& registry)
{
    Block& block = *diagram.find(subsystem);
    Diagram inner = copyOfInner(diagram, block, registry);
    if (includes(inner, file, registry))
        throw Error(file.filename().string() + " would include itself; choose another name");
    relocateProject(inner, file, registry);
    copySurrogatesBeside(inner);
    writeDiagram(inner, file);
    block.params.erase("diagram");
    block.params.set("file", written(file, diagram));
}

std::string referenceTo(const fs::path& file, const Diagram& diagram, const Registry& registry)
{
    if (includes(readDiagram(file), diagram.file, registry))
        throw Error(diagram.file.filename().string() + " would include itself");
    return written(file, diagram);
}

} // namespace understudy::edits
