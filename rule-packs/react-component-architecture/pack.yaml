version: 1
description: How React components are written and laid out.
dependencies: [react]
conventions:
  recommended:
    - Sanitize what goes into `dangerouslySetInnerHTML`.
  strict:
    - Declare components at the top level and render them as JSX. Compute derived values in render, not in effects.
  opinionated:
    - A .tsx file holds only one component, under components, views, features or ui. State goes in *.hooks.ts.
    - Name effects and handlers, compute values above the JSX, and show a Skeleton while loading.
    - A feature does not import from another feature.
