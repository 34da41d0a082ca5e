/* Which variable an expression names, and where the user wrote it. */
#include "plugin/tree/walker.h"

#include "plugin/source/places.h"
#include "plugin/source/system_headers.h"

/* ABSENT for what GCC or a system macro declared in the function. */
int Walker::root_path(tree decl)
{
    if ((!VAR_P(decl) && TREE_CODE(decl) != PARM_DECL) || !DECL_NAME(decl) ||
        DECL_ARTIFICIAL(decl) ||
        (DECL_CONTEXT(decl) == function && !DECL_EXTERNAL(decl) &&
         is_system_code(DECL_SOURCE_LOCATION(decl))))
        return ABSENT;
    return path_of(decl,
                   DECL_CONTEXT(decl) != function || TREE_STATIC(decl) || DECL_EXTERNAL(decl));
}

int Walker::path_of(tree decl, bool outside)
{
    auto found = roots.find(decl);
    if (found != roots.end())
        return found->second;
    VariableKind kind = outside       ? VARIABLE_OUTSIDE
                        : VAR_P(decl) ? VARIABLE_LOCAL
                                      : VARIABLE_PARAMETER;
    Place entry = kind == VARIABLE_PARAMETER ? place_of(DECL_SOURCE_LOCATION(decl)) : flow.place;
    Path path = {ABSENT, ABSENT, ABSENT, IDENTIFIER_POINTER(DECL_NAME(decl)), false, kind, entry,
                 false,  false,  false};
    tree type = TREE_TYPE(decl);
    bool changes_unseen =
        TREE_THIS_VOLATILE(decl) ||
        (VAR_P(decl) && (DECL_HARD_REGISTER(decl) || DECL_HAS_VALUE_EXPR_P(decl))) ||
        TREE_CODE(type) == REFERENCE_TYPE;
    path.is_private = !outside && !changes_unseen && !TREE_ADDRESSABLE(decl) &&
                      (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type));
    path.is_aliased = changes_unseen || DECL_INITIAL(decl) == decl || is_empty_type(type);
    path.may_be_unused = lookup_attribute("unused", DECL_ATTRIBUTES(decl));
    int number = roots[decl] = PUSH(&arena, flow.paths, path);
    path_types[number] = type;
    return number;
}

/* Walks a pointer. Gives the variable that it is the address of or, with `arrow` set, the variable
 * that holds it, which has then been read. */
Walker::Reference Walker::pointee(tree *where, bool *arrow)
{
    tree node = *where;
    int bbs = flow.bbs.count;
    Reference target = {ABSENT, false};
    if ((CONVERT_EXPR_P(node) || TREE_CODE(node) == NON_LVALUE_EXPR) &&
        POINTER_TYPE_P(TREE_TYPE(TREE_OPERAND(node, 0)))) {
        tree *operand = &TREE_OPERAND(unshare_top(where), 0);
        bool same = TYPE_MAIN_VARIANT(TREE_TYPE(TREE_TYPE(*operand))) ==
                    TYPE_MAIN_VARIANT(TREE_TYPE(TREE_TYPE(node)));
        target = pointee(operand, arrow);
        target.exact &= same || *arrow;
    } else if (TREE_CODE(node) == POINTER_PLUS_EXPR) {
        target = pointee(&TREE_OPERAND(unshare_top(where), 0), arrow);
        value(&TREE_OPERAND(*where, 1));
        target.path = *arrow ? ABSENT : target.path;
        target.exact = false;
    } else if (TREE_CODE(node) == ADDR_EXPR) {
        target = lvalue(&TREE_OPERAND(unshare_top(where), 0));
    } else if (DECL_P(node) || REFERENCE_CLASS_P(node)) {
        target = lvalue(where);
        read(target);
        *arrow = true;
        target.root = nullptr;
        target.path = target.exact ? target.path : ABSENT;
    } else {
        value(where);
    }
    if (flow.bbs.count > bbs)
        note_effects(*where);
    return target;
}

/* `*p` is no variable, but `p->f` is; `through` says that the reference is of the first kind. */
Walker::Reference Walker::object(tree *where, bool *through)
{
    tree node = tree_strip_any_location_wrapper(*where);
    if (DECL_P(node))
        return {root_path(node), true, {}, nullptr, where};
    if (!REFERENCE_CLASS_P(node)) {
        value(where);
        return {ABSENT, false};
    }
    int bbs = flow.bbs.count;
    node = unshare_top(where);
    tree *base = &TREE_OPERAND(node, 0);
    Reference target;
    if (TREE_CODE(node) == VIEW_CONVERT_EXPR &&
        TYPE_MAIN_VARIANT(TREE_TYPE(node)) == TYPE_MAIN_VARIANT(TREE_TYPE(*base))) {
        target = object(base, through);
    } else if (TREE_CODE(node) == INDIRECT_REF || TREE_CODE(node) == MEM_REF) {
        target = pointee(base, through);
    } else if (TREE_CODE(node) == COMPONENT_REF) {
        target = object(base, through);
        tree field = TREE_OPERAND(node, 1);
        tree name = DECL_NAME(field);
        if (name && DECL_ARTIFICIAL(field))
            target.path = ABSENT;
        if (name && target.path != ABSENT && target.exact) {
            target.path = member_path(&flow, target.path, IDENTIFIER_POINTER(name), *through);
            path_types[target.path] = TREE_TYPE(node);
        }
        if (target.root && target.exact && tree_fits_uhwi_p(bit_position(field))) {
            target.first_bit += tree_to_uhwi(bit_position(field));
            bool has_size = DECL_SIZE(field) && tree_fits_uhwi_p(DECL_SIZE(field));
            target.bit_count = std::max<uint64_t>(has_size ? tree_to_uhwi(DECL_SIZE(field)) : 0, 1);
        }
        *through &= !name;
    } else {
        target = lvalue(base);
        target.exact = false;
        if (TREE_CODE(node) == ARRAY_REF)
            value(&TREE_OPERAND(node, 1));
    }
    if (flow.bbs.count > bbs)
        TREE_SIDE_EFFECTS(node) = 1;
    return target;
}

/* Walks all that must be evaluated to find the object, without reading it. */
Walker::Reference Walker::lvalue(tree *where)
{
    bool through = false;
    Reference target = object(where, &through);
    target = through ? Reference{ABSENT, false} : target;
    target.whole = where;
    return target;
}

std::vector<const char *> Walker::names_of(int path) const
{
    std::vector<const char *> names;
    for (; path != ABSENT; path = flow.paths.at[path].parent)
        names.insert(names.begin(), flow.paths.at[path].name);
    return names;
}

int Walker::find_names(Reference reference, Role role, const std::vector<const char *> &names)
{
    tree_code type = TREE_CODE(path_types[reference.path]);
    Mention wanted = {names.data(), int(names.size()), type == POINTER_TYPE, type == ARRAY_TYPE,
                      reference.argument};
    return find_mention(syntax, region, wanted, role);
}

int Walker::mention(Reference reference, Role role)
{
    return find_names(reference, role, names_of(reference.path));
}

/* The place of the token or, if there is none, of the code being walked. */
Place Walker::place_or_region(int at) const
{
    if (at == ABSENT && region != ABSENT)
        at = syntax->regions.at[region].range.first;
    return at == ABSENT ? flow.place : token(at).place;
}

void Walker::read(Reference reference, Role role)
{
    if (role == ROLE_READ)
        sight_member(reference, END_LOAD);
    if (reference.path == ABSENT)
        return;
    sight_global(reference, END_USE, role);
    add_event(EVENT_READ, place_or_region(mention(reference, role)), reference.path);
    flow.events.at[flow.events.count - 1].lent = role == ROLE_LENT;
}

/* An address has been taken that may be kept. */
void Walker::note_alias(Reference reference)
{
    for (int at = reference.path; at != ABSENT;
         at = flow.paths.at[at].arrow ? ABSENT : flow.paths.at[at].parent)
        flow.paths.at[at].is_aliased = true;
}

void Walker::write(Reference reference, Role role)
{
    if (role != ROLE_FILLED)
        sight_member(reference, END_STORE);
    if (reference.path == ABSENT)
        return;
    sight_global(reference, END_DEFINITION, role);
    int at = mention(reference, role);
    add_event(EVENT_WRITE, place_or_region(at), reference.path);
    if (at == ABSENT)
        return;
    syntax->tokens.at[at].claimed = true;
    flow.events.at[flow.events.count - 1].origin = token(at).origin;
}
