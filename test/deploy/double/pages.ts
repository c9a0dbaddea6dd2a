import { type Account, found, refuseSecond, type Routes, UPLOAD_TOKEN } from './account.ts';

export function pagesRoutes({ projects }: Account): Routes {
  const project = (name: string) => found(projects.get(name), 8000007);
  // Someone else had the plain name.
  const subdomainOf = (name: string) => `${name}-1a2.pages.dev`;
  const view = (name: string) => ({
    name,
    subdomain: subdomainOf(name),
    production_branch: project(name).production_branch,
    deployment_configs: { production: {}, preview: {} },
  });
  const deployed = (name: string) => ({
    id: 'latest',
    url: `https://latest.${subdomainOf(name)}`,
    latest_stage: { name: 'deploy', status: 'success' },
  });

  return {
    'GET /pages/projects/*': (_, name) => view(name),
    async 'POST /pages/projects'(request) {
      const { name, production_branch } = await request.json();
      refuseSecond(projects.has(name), 8000002);
      projects.set(name, { production_branch, deployments: [] });
      return view(name);
    },
    'GET /pages/projects/*/upload-token': () => ({ jwt: UPLOAD_TOKEN }),
    'POST /pages/assets/check-missing': async (request) => (await request.json()).hashes,
    'POST /pages/assets/upload': () => ({}),
    'POST /pages/assets/upsert-hashes': () => ({}),
    async 'POST /pages/projects/*/deployments'(request, name) {
      const form = await request.formData();
      const bundle = await form.get('_worker.bundle').text();
      project(name).deployments.push({
        branch: form.get('branch'),
        files: Object.keys(JSON.parse(form.get('manifest'))),
        bindings: JSON.parse(/^\{"main_module".*/m.exec(bundle)![0]).bindings,
      });
      return deployed(name);
    },
    'GET /pages/projects/*/deployments/*': (_, name) => deployed(name),
  };
}
