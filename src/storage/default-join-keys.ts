/** The paths by which objects of the API name their parent and their project. */
export const DEFAULT_JOIN_KEYS = ['meta.parent_uuid', 'spec.project_uuid'];
