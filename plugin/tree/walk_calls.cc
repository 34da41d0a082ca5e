/* Which calls the user wrote, and where. GCC gives some calls no location, and those that it adds
 * the location of something around them, so a call is the user's if a token can be found for it. */
#include "plugin/tree/walker.h"

namespace
{

bool is_intrinsic(tree callee)
{
    const char *file = DECL_SOURCE_FILE(callee);
    return file &&
           (strstr(lbasename(file), "intrin.h") || strncmp(lbasename(file), "arm_", 4) == 0);
}

/* Whether these are macros depends on the optimization, so they count at no level. */
bool is_macro_at_times(tree callee)
{
    static const char *const names[] = {"tolower", "toupper", "tolower_l",      "toupper_l",
                                        "htons",   "htonl",   "fread_unlocked", "fwrite_unlocked",
                                        "ntohs",   "ntohl"};
    return DECL_NAME(callee) && DECL_IN_SYSTEM_HEADER(callee) &&
           (is_intrinsic(callee) ||
            std::any_of(std::begin(names), std::end(names),
                        [&](const char *name) { return id_equal(DECL_NAME(callee), name); }));
}

/* Whether a system macro that the user called by this very name has put the token there. */
bool is_namesake(const Token &name)
{
    const char *written = sources_text(&unit.sources, name.place);
    size_t length = strlen(name.text);
    return name.kind == TOKEN_NAME && written && strncmp(written, name.text, length) == 0 &&
           !ISIDNUM(written[length]);
}

} // namespace

/* The parenthesis after a function's name, which may have template arguments or be in parentheses
 * itself; ABSENT if it is not called there. */
int Walker::arguments_after(int name) const
{
    int at = name + 1;
    if (syntax->is_cxx && strcmp(token(at).text, "<") == 0)
        while (token(at).kind != TOKEN_OPEN_PAREN && token(at).kind != TOKEN_END)
            at++;
    while (token(at).kind == TOKEN_CLOSE_PAREN)
        at++;
    return token(at).kind == TOKEN_OPEN_PAREN ? at : ABSENT;
}

bool Walker::ends_call(int at, tree call) const
{
    return at != ABSENT && get_pure_location(body->locations[size_t(at)]) ==
                               get_pure_location(get_finish(EXPR_LOCATION(call)));
}

/* Of the tokens that fit and that no other call has taken: the one whose arguments end where the
 * call does, or else the first in the current region. */
int Walker::take_callee(tree call, const std::function<int(int)> &find_arguments)
{
    int best = ABSENT;
    for (int around = region; around != ABSENT && best == ABSENT;
         around = syntax->regions.at[around].parent) {
        Range range = syntax->regions.at[around].range;
        for (int at = range.first; at < range.end; at++) {
            int open = find_arguments(at);
            if (open == ABSENT || token(at).unevaluated || taken_callees.count(at))
                continue;
            bool is_sure = token(open).partner > open && ends_call(token(open).partner, call);
            if (is_sure || (best == ABSENT && token(at).region == region && !token(at).opaque))
                best = at;
            if (is_sure)
                break;
        }
        if (EXPR_LOCATION(call) == UNKNOWN_LOCATION)
            break;
    }
    taken_callees.insert(best);
    return best;
}

/* `name` is null for a call through a pointer, which goes by its parentheses. */
int Walker::take_name(tree call, tree name)
{
    int at = take_callee(call, [&](int own) {
        if (name)
            return token(own).kind == TOKEN_NAME && id_equal(name, token(own).text)
                       ? arguments_after(own)
                       : ABSENT;
        bool fits = token(own).kind == TOKEN_OPEN_PAREN &&
                    (EXPR_HAS_LOCATION(call) ? ends_call(token(own).partner, call)
                                             : own > 0 && token(own - 1).kind != TOKEN_JUMP);
        return fits ? own : ABSENT;
    });
    return !name && at > 0 && token(at - 1).kind == TOKEN_NAME ? at - 1 : at;
}

/* `at` is its name or operator, or ABSENT if it has none. A name may come from a system macro that
 * only renames it, so its parenthesis tells who wrote the call. */
int Walker::add_call(tree callee, const char *name, int at)
{
    int open = at != ABSENT && token(at).kind == TOKEN_NAME ? arguments_after(at) : ABSENT;
    int sign = open == ABSENT ? at : open;
    bool is_written =
        sign != ABSENT && (!token(sign).system || is_namesake(token(at))) &&
        !(callee && (is_macro_at_times(callee) || fndecl_built_in_p(callee, BUILT_IN_UNREACHABLE)));
    uint64_t origin = is_written ? token(sign).origin : 0;
    auto earlier = call_copies.find(origin);
    int number = origin && earlier != call_copies.end()
                     ? earlier->second
                     : PUSH(&arena, flow.calls, Call{place_or_region(at), name, {}, is_written});
    call_copies[origin] = number;
    PUSH(&arena, flow.calls.at[number].bbs, here);
    return is_written ? at : ABSENT;
}

int Walker::add_call_site(tree call)
{
    tree callee = get_callee_fndecl(call);
    tree name = callee ? DECL_NAME(callee) : NULL_TREE;
    return add_call(callee, name ? IDENTIFIER_POINTER(name) : "", take_name(call, name));
}
